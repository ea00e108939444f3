// What is shown under an open file.

/** @type {(finding: Finding, lead?: string) => (Node | string)[]} */
const drawWords = ([, message, hint, measured], lead = "") => [
  make("p", "message", make("span", "faint", lead), ...drawProse(message)),
  hint ? make("p", "message faint", "Hint: ", ...drawProse(hint)) : "",
  measured ? drawGauge(measured) : "",
];

/** @type {(finding: Finding) => HTMLElement} */
const drawPlace = ([line]) => make("span", "status", line ? `Line ${number(line)}` : "File");

/** The commonest values among `valued` of `count` findings. @type {(counts: ColumnCount, valued: number) => HTMLElement | string} */
function drawCommonest({ count, commonest }, valued) {
  if (commonest.length === 0) return "";
  const others = commonest.reduce((left, [, times]) => left - times, valued);
  const title = make("span", "faint", valued < count ? `Of the ${number(valued)} that are listed:` : "Values:");
  return make("p", "values", title, ...drawCounted(commonest), others > 0 ? make("span", "faint", `and ${counted(others, "other cell")}`) : "");
}

/** What like findings have in common, the first of them, and a way to see each. @type {(fold: Fold) => (Node | string)[]} */
function drawLikeFindings(fold) {
  const { count, column, lines, findings } = fold;
  const each = /** @type {HTMLDetailsElement} */ (make("details", "", make("summary", "", count > findings.length ? `The ${number(findings.length)} that are listed` : "Each one")));
  const drawOne = (/** @type {Finding} */ finding) => make("li", "", drawPlace(finding), make("div", "", make("p", "message", ...drawProse(finding[1]))));
  const fill = () => each.children.length === 1 && each.append(growingList("findings", findings, drawOne, 100, 20));
  each.ontoggle = fill;
  each.open = isPrinting;
  if (isPrinting) fill();
  return [
    make("p", "message", fold.noun === "cell" ? `In ${column}, on lines ${lines}` : `On lines ${lines}`),
    drawCommonest(fold, fold.valued),
    ...drawWords(findings[0], "For example, "),
    findings.length > 1 ? each : "",
  ];
}

/** @type {(file: Entry, entry: ColumnCount, place: HTMLElement, words: (Node | string)[]) => HTMLElement} */
function drawEntry(file, { rule, severity }, place, words) {
  const tone = file.status === "error" ? "error" : severity === "error" ? "fail" : severity;
  return make("li", tone, place, make("div", "", ...words), make("code", "rule", tone === "accepted" ? `accepted: ${rule}` : rule));
}

/** A fold, or a column's findings that are only counted. @type {(file: Entry, entry: Fold | ColumnCount) => HTMLElement} */
function drawFold(file, entry) {
  if (!("findings" in entry)) {
    const words = [make("p", "message", `In ${entry.column}, not listed`), drawCommonest(entry, entry.count)];
    return drawEntry(file, entry, make("span", "status", `${number(entry.count)} more`), words);
  }
  if (entry.count === 1) return drawEntry(file, entry, drawPlace(entry.findings[0]), drawWords(entry.findings[0]));
  return drawEntry(file, entry, make("span", "status", `${number(entry.count)}${entry.exact ? "" : "+"} ${entry.noun}s`), drawLikeFindings(entry));
}

/** With a `rule`, only what is of that rule is shown. @type {(file: Entry, rule: ?string) => HTMLElement} */
function drawPanel(file, rule) {
  const panel = make("div", "panel");
  const say = (/** @type {string[]} */ ...prose) => panel.append(make("p", "faint aside", ...drawProse(prose)));
  const inFull = ["--format csv", " writes them all, for a spreadsheet."];
  const isChosen = (/** @type {?string} */ id) => !rule || id === rule;
  const all = file.details ? [...file.details.folds, ...file.details.rest] : [];
  const entries = all.filter((entry) => isChosen(entry.rule));
  panel.append(growingList("findings", entries, (entry) => drawFold(file, entry), 40, 500));
  if (file.accepted > 0 && !all.some((entry) => entry.severity === "accepted")) {
    say(`The baseline accepts ${counted(file.accepted, "fault")} in this file. Whoever made this report can list them with `, "--show-accepted", ".");
  }
  if (!file.details) {
    if (needsAttention(file)) say("This page had no room left for these findings. ", ...inFull);
    return panel;
  }

  const { excerpt, map, profile } = file.details;
  const unlisted = rule ? file.details.unlistedByRule[rule] : file.details.unlisted;
  const cut = Object.entries(file.details.cut).reduce((sum, [id, count]) => sum + (isChosen(id) ? count : 0), 0);
  if (entries.length < all.length) say(`Only the findings of ${rule} are shown. Clear the filters to see the others.`);
  if (unlisted > 0) say(`${counted(unlisted, "finding")} counted but not listed. Whoever made this report can list all with `, "--max-findings 0", ", or mark them in a workbook with ", "--marked DIR", ".");
  if (cut > 0) say(`This page had no room for ${counted(cut, "more finding")}. `, ...inFull);
  const explained = [...new Set(entries.map((entry) => entry.rule))].filter((id) => meanings.get(id));
  const drawMeaning = (/** @type {string} */ id) => make("div", "", make("dt", "", make("code", "", id)), make("dd", "", "Expected: ", ...drawProse(meanings.get(id) ?? "")));
  panel.append(make("dl", "meanings", ...explained.map(drawMeaning)));
  const tiles = rule ? map?.by_rule?.[rule] : map?.tiles;
  const pictures = [excerpt && isChosen(excerpt.rule) ? drawExcerpt(excerpt) : "", map && tiles ? drawMap({ ...map, tiles }) : ""];
  if (pictures.some(Boolean)) panel.append(make("div", "pictures", ...pictures));
  if (profile.length > 0) panel.append(drawProfile(profile, file.rows));
  return panel;
}
