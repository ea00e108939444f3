// What is shown under an open file.

/** @type {(finding: Finding) => (Node | string)[]} */
const drawWords = ([, message, hint, measured]) => [
  make("p", "message", message),
  hint ? make("p", "message faint", `Hint: ${hint}`) : "",
  measured ? drawGauge(measured) : "",
];

/** @type {(finding: Finding) => HTMLElement} */
const drawPlace = ([line]) => make("span", "status", line ? `Line ${number(line)}` : "File");

/** The count, lines and values of like findings, and a way to see each. @type {(fold: Fold) => HTMLElement[]} */
function drawLikeFindings({ count, lines, commonest, findings }) {
  const values = commonest.map(([text, times]) => make("span", "", make("code", "", text || "(empty)"), ` × ${number(times)}`));
  const each = /** @type {HTMLDetailsElement} */ (make("details", "", make("summary", "", count > findings.length ? `The ${number(findings.length)} that are listed` : "Each one")));
  const drawOne = (/** @type {Finding} */ finding) => make("li", "", drawPlace(finding), make("div", "", make("p", "message", finding[1])));
  const fill = () => each.children.length === 1 && each.append(growingList("findings", findings, drawOne, 100, 20));
  each.ontoggle = fill;
  each.open = isPrinting;
  if (isPrinting) fill();
  return [
    make("p", "faint", lines && `Lines ${lines}`),
    make("p", "values", ...(values.length > 0 ? [make("span", "faint", "Commonest:"), ...values] : [])),
    each,
  ];
}

/** @type {(file: Entry, fold: Fold) => HTMLElement} */
function drawFold(file, fold) {
  const tone = file.status === "error" ? "error" : fold.severity === "error" ? "fail" : fold.severity;
  const [first, isLone] = [fold.findings[0], fold.count === 1];
  const place = isLone ? drawPlace(first) : make("span", "status", `${number(fold.count)}${fold.exact ? "" : "+"} times`);
  const words = make("div", "", ...drawWords(first), ...(isLone ? [] : drawLikeFindings(fold)));
  return make("li", tone, place, words, make("code", "rule", tone === "accepted" ? `accepted: ${fold.rule}` : fold.rule));
}

/** With a `rule`, only its findings are shown. @type {(file: Entry, rule: ?string) => HTMLElement} */
function drawPanel(file, rule) {
  const inFull = "--format csv writes them all, for a spreadsheet.";
  if (!file.details) return make("div", "panel faint", `This page had no room left for these findings. ${inFull}`);
  const { unlisted, cut, excerpt, map, profile } = file.details;
  const folds = file.details.folds.filter((fold) => !rule || fold.rule === rule);
  const panel = make("div", "panel", growingList("findings", folds, (fold) => drawFold(file, fold), 20, 500));
  const say = (/** @type {string} */ text) => panel.append(make("p", "faint aside", text));
  if (folds.length < file.details.folds.length) say(`Only the findings of ${rule} are shown. Clear the filters to see the others.`);
  if (unlisted > 0) say(`${counted(unlisted, "more finding")} not listed. Whoever made this report can list all with --max-findings 0, or mark them in a workbook with --marked DIR.`);
  if (cut > 0) say(`This page had no room for ${counted(cut, "more finding")}. ${inFull}`);
  const explained = [...new Set(folds.map((fold) => fold.rule))].filter((id) => meanings.get(id));
  panel.append(make("dl", "meanings", ...explained.map((id) => make("div", "", make("dt", "", make("code", "", id)), make("dd", "", `Expected: ${meanings.get(id)}`)))));
  if (excerpt || map) panel.append(make("div", "pictures", excerpt ? drawExcerpt(excerpt) : "", map ? drawMap(map) : ""));
  if (profile.length > 0) panel.append(drawProfile(profile, file.rows));
  return panel;
}
