// @ts-check
"use strict";
// Text from cells and paths only ever becomes a text node.

/** @typedef {[line: ?number, rule: string, severity: string, message: string, hint: ?string]} Finding */
/** @typedef {{titles: string[], rows: {line: number, mark: string, cells: string[][], more: boolean}[]}} Excerpt */
/** @typedef {{rows: number, columns: number, tile_rows: number, tile_columns: number, tiles: number[]}} GridMap */
/** @typedef {{findings: Finding[], unlisted: number, excerpt: ?Excerpt, map: ?GridMap}} Details */
/** @typedef {{path: string, folder: string, status: string, rank: number, order: number, rows: number, columns: number, violations: number,
 *   warnings: number, guesses: string, byRule: Object<string, number>, details: ?Details, isOpen?: boolean}} Entry */

const PAGE = 100;
const OPEN_AT_FIRST = 10;
const FOLDERS_LISTED = 200;
/** @type {Object<string, string>} */
const STATUSES = { fail: "Failed", error: "Not checked", warning: "Warnings", pass: "Passed" };
const COLUMNS = [["rank", "Status"], ["order", "File"], ["rows", "Rows"], ["columns", "Columns"], ["violations", "Violations"], ["warnings", "Warnings"]];

/** @type {(selector: string) => HTMLElement} */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
/** @type {(count: number) => string} */
const number = (count) => count.toLocaleString("en");
const search = /** @type {HTMLInputElement} */ (find("#filter"));

const data = JSON.parse(find("#data").textContent ?? "");
/** @type {[id: string, count: number, summary: ?string][]} */
const rules = data.pop();
/** @type {Entry[]} */
const files = data.map((/** @type {any[]} */ [path, verdict, rows, columns, violations, warnings, guesses, byRule, details], /** @type {number} */ order) => {
  const status = verdict === "pass" && warnings > 0 ? "warning" : verdict;
  const folder = path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || ".";
  return { path, folder, status, rank: Object.keys(STATUSES).indexOf(status), order, rows, columns, violations, warnings, guesses, byRule, details };
});
/** @type {Object<string, string>} */
let filters = {};
let sorting = { key: "rank", sign: 1 };
let limit = PAGE;

/** @type {(tag: string, className?: string, ...children: (Node | string)[]) => HTMLElement} */
function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @type {(className: string, kind: string, value: string, ...children: (Node | string)[]) => HTMLElement} */
function filterButton(className, kind, value, ...children) {
  const button = make("button", className, ...children);
  Object.assign(button.dataset, { kind, value });
  button.onclick = () => {
    if (filters[kind] === value) delete filters[kind];
    else filters[kind] = value;
    draw(PAGE);
  };
  return button;
}

/** @type {(kind: string, counts: [string, number, ...any[]][]) => HTMLElement[]} */
function bars(kind, counts) {
  if (counts.length === 0) return [make("p", "faint", "None.")];
  return counts.map(([name, count, title]) => {
    const bar = make("i");
    bar.style.width = `${(100 * count) / counts[0][1]}%`;
    const button = filterButton("bar", kind, name, make("code", "", name), bar, make("span", "number", number(count)));
    if (title) button.title = title;
    return button;
  });
}

/** @type {(excerpt: Excerpt) => HTMLElement} */
function drawExcerpt({ titles, rows }) {
  const head = make("tr", "", make("th", "", "line"), ...titles.map((title) => make("th", "", title)));
  const body = rows.map(({ line, mark, cells, more }) => {
    const drawn = cells.map(([text, cellMark]) => make("td", cellMark + (isNaN(Number(text)) ? "" : " number"), text));
    return make("tr", "", make("th", `${mark} number`, String(line)), ...drawn, ...(more ? [make("th", "", "…")] : []));
  });
  const hasOther = rows.some((row) => row.cells.some((cell) => cell[1] === "other"));
  const legend = make("p", "faint", "Solid box: at fault." + (hasOther ? " Dashed box: compared with." : ""));
  return make("div", "", make("h3", "", "Around the first violation"), make("div", "scroll", make("table", "grid", head, ...body)), legend);
}

/** @type {(map: GridMap) => HTMLElement} */
function drawMap({ rows, columns, tile_columns, tiles }) {
  /** @type {(tag: string, attributes: Object) => Element} */
  const shape = (tag, attributes) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  };
  const across = Math.min(Math.ceil(columns / tile_columns), 32) || 1;
  const size = { width: Math.min(across * 24, 192), height: Math.min(tiles.length * 24, 160) };
  const map = shape("svg", { class: "map", ...size, viewBox: `0 0 ${across} ${tiles.length}`, preserveAspectRatio: "none", role: "img", "aria-label": "Map of the violations" });
  tiles.forEach((bits, y) => {
    for (let x = 0; x < across; x++) if ((bits >>> x) & 1) map.append(shape("rect", { x, y, width: 1, height: 1 }));
  });
  return make("div", "", make("h3", "", "Where in the whole file"), map, make("p", "faint", `${number(rows)} × ${number(columns)} cells`));
}

/** @type {(file: Entry, details: Details) => HTMLElement} */
function drawDetails(file, { findings, unlisted, excerpt, map }) {
  const items = findings.map(([line, rule, severity, message, hint]) => {
    const tone = file.status === "error" ? "error" : severity === "error" ? "fail" : "warning";
    const item = make("li", tone, make("span", "status", line ? `Line ${number(line)}` : "File"), make("span", "", severity === "accepted" ? `Accepted: ${message}` : message), make("code", "", rule));
    if (hint) item.append(make("p", "faint", `Hint: ${hint}`));
    return item;
  });
  const panel = make("div", "panel", make("ul", "findings", ...items));
  if (unlisted > 0) panel.append(make("p", "faint", `${number(unlisted)} more not listed.`));
  if (excerpt || map) panel.append(make("div", "pictures", excerpt ? drawExcerpt(excerpt) : "", map ? drawMap(map) : ""));
  const cell = make("td", "", panel);
  cell.setAttribute("colspan", String(COLUMNS.length));
  return make("tr", "details", cell);
}

/** @type {(at: number) => string} */
const columnClass = (at) => (at < 2 ? "" : at === 4 ? "number" : "number optional");

/** @type {(file: Entry, place: number) => HTMLElement[]} */
function drawFile(file, place) {
  const { details } = file;
  const name = make(details ? "button" : "span", "path", file.path);
  const counts = [file.rows, file.columns, file.violations, file.warnings].map((count) => (file.status === "error" ? "–" : number(count)));
  const row = make("tr", `file ${file.status}`, make("td", "status", STATUSES[file.status]), make("td", "", name, make("small", "faint", file.guesses && ` read with ${file.guesses}`)));
  row.append(...counts.map((count, at) => make("td", columnClass(at + 2), count)));
  if (!details) return [row];
  let open = (file.isOpen ?? place < OPEN_AT_FIRST) ? drawDetails(file, details) : null;
  name.ariaExpanded = String(open !== null);
  row.onclick = () => {
    open?.remove();
    open = open ? null : drawDetails(file, details);
    if (open) row.after(open);
    name.ariaExpanded = String((file.isOpen = open !== null));
  };
  return open ? [row, open] : [row];
}

/** @type {(newLimit: number) => void} */
function draw(newLimit) {
  limit = newLimit;
  const [text, { status, folder, rule }] = [search.value.toLowerCase(), filters];
  const shown = files.filter((file) =>
    (!status || file.status === status) && (!folder || file.folder === folder) && (!rule || Object.hasOwn(file.byRule, rule)) && file.path.toLowerCase().includes(text));
  /** @type {(file: any) => number} */
  const value = (file) => file[sorting.key];
  shown.sort((a, b) => sorting.sign * (value(a) - value(b)));
  find("#files tbody").replaceChildren(...shown.slice(0, limit).flatMap(drawFile));
  find("#shown").textContent = shown.length === files.length ? number(files.length) : `${number(shown.length)} of ${number(files.length)}`;
  find("#more").hidden = shown.length <= limit;
  find("#clear").hidden = !text && Object.keys(filters).length === 0;
  for (const button of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-kind]"))) {
    button.ariaPressed = String(filters[button.dataset.kind ?? ""] === button.dataset.value);
  }
  document.querySelectorAll("#files > thead th").forEach((title, at) => {
    title.ariaSort = COLUMNS[at][0] !== sorting.key ? null : sorting.sign > 0 ? "ascending" : "descending";
  });
}

find("#statuses").append(...Object.entries(STATUSES).map(([status, label]) => {
  const count = files.filter((file) => file.status === status).length;
  return filterButton(status, "status", status, make("strong", "", number(count)), make("span", "status", status === "warning" ? "With warnings" : label));
}));
/** @type {Map<string, number>} */
const folders = new Map();
for (const file of files) if (file.status !== "pass") folders.set(file.folder, (folders.get(file.folder) ?? 0) + 1);
find("#rules").append(...bars("rule", rules));
find("#folders").append(...bars("folder", [...folders].sort((a, b) => b[1] - a[1]).slice(0, FOLDERS_LISTED)));
if (folders.size > FOLDERS_LISTED) find("#folders").append(make("p", "faint", `${number(folders.size - FOLDERS_LISTED)} more folders`));
find("#files thead tr").append(...COLUMNS.map(([key, title], at) => {
  const button = make("button", "", title);
  button.onclick = () => {
    sorting = { key, sign: sorting.key === key ? -sorting.sign : at < 2 ? 1 : -1 };
    draw(PAGE);
  };
  return make("th", columnClass(at), button);
}));
search.oninput = () => draw(PAGE);
find("#more").onclick = () => draw(limit + 5 * PAGE);
find("#clear").onclick = () => {
  [filters, search.value] = [{}, ""];
  draw(PAGE);
};
draw(PAGE);
