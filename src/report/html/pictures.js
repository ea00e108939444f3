// The excerpt, the map, the gauge of a statistic, and the profile of columns.

/** @type {[mark: string, words: string][]} */
const LEGEND = [["fault", "at fault"], ["other", "compared with"], ["also", "has another fault"]];

/** @type {(excerpt: Excerpt) => HTMLElement} */
function drawExcerpt({ caption, titles, rows }) {
  const head = make("tr", "", make("th", "", "line"), ...titles.map((title) => make("th", "", title)));
  const body = rows.map(({ line, mark, cells, more }) => {
    const drawn = cells.map(([text, cellMark]) => make("td", cellMark + (isNaN(Number(text)) ? "" : " number"), text));
    return make("tr", "", make("th", `${mark} number`, line === null ? "⋮" : number(line)), ...drawn, more ? make("th", "", "…") : "");
  });
  const marks = new Set(rows.flatMap((row) => [row.mark, ...row.cells.map((cell) => cell[1])]));
  const legend = LEGEND.filter(([mark]) => marks.has(mark)).map(([mark, words]) => make("span", mark, words));
  const grid = make("div", "scroll", make("table", "grid", head, ...body));
  return make("figure", "", make("h3", "", caption), grid, make("p", "legend", ...legend));
}

/** Scrolls each excerpt that is too wide to its faulty cell. @type {(within: HTMLElement) => void} */
function revealFaults(within) {
  const cells = [...within.querySelectorAll(".grid td.fault")];
  // Reading every place before moving any lays the page out once.
  const moves = cells.map((cell) => {
    const frame = /** @type {HTMLElement} */ (cell.closest(".scroll"));
    return { frame, by: cell.getBoundingClientRect().right + 16 - frame.getBoundingClientRect().right };
  });
  for (const { frame, by } of moves) if (by > 16) frame.scrollLeft += by;
}

/** @type {(map: GridMap) => HTMLElement} */
function drawMap({ rows, columns, tile_rows, tile_columns, tiles, names = [], last_names = names, lines = [], margin = 0 }) {
  const across = Math.min(Math.ceil(columns / tile_columns), 32) || 1;
  const height = Math.min(20, Math.floor(192 / tiles.length));
  const map = make("div", "map");
  map.style.gridTemplate = `auto repeat(${tiles.length}, ${height}px) / auto repeat(${across}, minmax(0, ${across > 16 ? 12 : 20}px))`;
  const place = (/** @type {string} */ className, /** @type {string} */ gridArea, text = "") => map.appendChild(box(className, { gridArea }, text));
  const range = (/** @type {string} */ first, /** @type {string} */ last) => (first === last ? first : `${first} – ${last}`);
  const line = (/** @type {number} */ y) => lines[y] ?? Math.min(y * tile_rows, rows) + 1;
  const title = (/** @type {number} */ x) => range(
    names[x] || number(margin + x * tile_columns + 1),
    last_names[x] || number(margin + Math.min((x + 1) * tile_columns, columns)));
  place("ground", `2 / 2 / -1 / -1`);
  place("corner", "1 / 1", "line");
  for (let x = 0; x < across; x++) {
    place(tiles.some((bits) => (bits >>> x) & 1) ? "column marked" : "column", `1 / ${x + 2}`, title(x));
  }
  tiles.forEach((bits, y) => {
    if (y % Math.ceil(18 / height) === 0) place("row", `${y + 2} / 1`, number(line(y)));
    const span = range(number(line(y)), number(line(y + 1) - 1));
    for (let x = 0; x < across; x++) {
      if ((bits >>> x) & 1) place("tile", `${y + 2} / ${x + 2}`).title = `Line ${span}, column ${title(x)}`;
    }
  });
  Object.assign(map, { role: "img", ariaLabel: "Map of the violations" });
  return make("figure", "", make("h3", "", "Where in the file"), map);
}

/** A statistic on a line, beside the stretch that is allowed. @type {(measured: Measured) => HTMLElement | string} */
function drawGauge({ value, min, max, unit = "" }) {
  const points = [value, min, max].filter((text) => text !== undefined).map(Number);
  const [low, high] = [Math.min(...points), Math.max(...points)];
  if (!(high > low && isFinite(high - low))) return "";
  const at = (/** @type {string} */ text) => 0.12 + (0.76 * (Number(text) - low)) / (high - low);
  const [from, to] = [min === undefined ? 0 : at(min), max === undefined ? 1 : at(max)];
  const allowed = min === undefined ? `at most ${max}` : max === undefined ? `at least ${min}` : `${min}${unit} to ${max}`;
  const side = from + to > 1 ? { right: percent(1 - to) } : { left: percent(from) };
  return make("div", "gauge",
    box("allowed", { left: percent(from), width: percent(to - from) }),
    box("bounds", side, `allowed: ${allowed}${unit}`),
    box("value", { left: percent(at(value)) }, value + unit));
}

/** Values with their counts. @type {(values: [string, number][], sign?: string) => HTMLElement[]} */
const drawCounted = (values, sign = "×") => values.map(([text, count]) => make("span", "", make("code", "", text || "(empty)"), ` ${sign} ${number(count)}`));

/** Bars with the range below them, and the count of the highest beside them. @type {(column: Profile) => HTMLElement | string} */
function drawHistogram({ histogram = [], min = "", max = "", estimated = [] }) {
  if (histogram.length === 0) return "";
  const highest = Math.max(...histogram);
  const cells = (/** @type {number} */ count) => (estimated.includes("histogram") ? "about " : "") + counted(count, "cell");
  const drawBar = (/** @type {number} */ count) =>
    Object.assign(box("", { height: count > 0 ? `max(2px, ${percent(count / highest)})` : "0" }), { title: cells(count) });
  const bars = Object.assign(make("span", "bars", ...histogram.map(drawBar)), { role: "img", ariaLabel: `From low to high: ${histogram.map(cells).join(", ")}` });
  return make("span", "histogram", bars, make("span", "", cells(highest)), make("span", "ends", make("span", "", min), make("span", "", max)));
}

/** @type {(column: Profile) => string[]} */
const doubtsOf = ({ findings = 0, other_type = 0 }) => [
  findings > 0 ? counted(findings, "finding") : "",
  other_type > 0 ? `${counted(other_type, "cell")} of another type` : "",
].filter(Boolean);

/** @type {(profile: Profile[], rows: number) => HTMLElement} */
function drawProfile(profile, rows) {
  const share = (/** @type {number} */ count) => {
    const rounded = Math.round((1000 * count) / Math.max(rows, count, 1)) / 10;
    return count > 0 && rounded === 0 ? "<0.1%" : count < rows && rounded === 100 ? ">99.9%" : `${rounded}%`;
  };
  const titles = ["Column", "Type", "Missing", "Different", "Range", "Values"];
  const drawColumn = (/** @type {[number, Profile]} */ [at, column]) => {
    const { min, max, median, commonest = [], commonest_words = [], estimated = [] } = column;
    const doubts = doubtsOf(column);
    const values = drawCounted([...commonest, ...commonest_words], estimated.includes("commonest") ? "× at least" : "×");
    const cells = [
      make("span", "", make("code", "", column.name ?? `#${at + 1}`), ...doubts.map((doubt) => make("small", "status", doubt))),
      make("span", "", column.type),
      make("span", column.missing > 0 ? "" : "faint", share(column.missing)),
      make("span", "", `${column.more_distinct ? "over " : ""}${number(column.distinct)}`),
      make("span", "", min ? `${min} to ${max}` : "", median ? make("small", "faint", `median ${estimated.includes("median") ? "about " : ""}${median}`) : ""),
      make("span", "values", drawHistogram(column), ...values),
    ];
    cells.forEach((cell, place) => (cell.dataset.title = titles[place]));
    return make("li", doubts.length > 0 ? "warning" : "", ...cells);
  };
  const head = make("div", "titles", ...titles.map((title) => make("span", "", title)));
  return make("div", "profile", make("h3", "", "What each column holds"), head, growingList("", [...profile.entries()], drawColumn, 40, 500));
}
