// The table of files, and the page's start.

const PAGE = 100;
const OPEN_AT_FIRST = 10;
const MOST_PRINTED = 5000;
/** @type {Object<string, string>} */
const SIGNS = { pass: "✓", accepted: "✓", warning: "!" };
const COLUMNS = [["rank", "Status"], ["order", "File"], ["rows", "Rows"], ["columns", "Columns"], ["violations", "Violations"], ["warnings", "Warnings"]];

const search = /** @type {HTMLInputElement} */ (find("#filter"));
const body = find("#files tbody");
/** The files that pass the filters, in order. @type {Entry[]} */
let listed = [];
let shownCount = 0;

/** @type {(file: Entry) => HTMLElement} */
function drawOpenRow(file) {
  const cell = make("td", "", drawPanel(file, view.get("rule")));
  cell.setAttribute("colspan", String(COLUMNS.length));
  const row = make("tr", "details", cell);
  row.dataset.key = `file ${file.path}`;
  return row;
}

/** A link to the view that has only this file open. @type {(file: Entry) => HTMLElement} */
function drawLink(file) {
  const linked = new URLSearchParams({ file: file.path });
  const link = Object.assign(make("a", "link permalink", "link"), { href: `#${linked}` });
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    // The browser would drop the focus, as the address names no element.
    event.preventDefault();
    view = new URLSearchParams(linked);
    saveView("pushState");
    showView();
    revealLinked();
  };
  return link;
}

/** @type {(file: Entry, place: number) => HTMLElement[]} */
function drawFile(file, place) {
  const tone = Object.keys(STATUSES)[file.rank];
  const name = make("td", "name", drawPath(file.path), make("small", "faint", file.guesses && ` read with ${file.guesses}`));
  const counts = COLUMNS.slice(2).map(([key, title]) => {
    const count = /** @type {number} */ (file[/** @type {keyof Entry} */ (key)]);
    const cell = make("td", count > 0 ? "number" : "number none", file.status === "error" ? "–" : number(count));
    cell.dataset.title = title.toLowerCase().slice(0, count === 1 ? -1 : undefined);
    return cell;
  });
  const status = make("td", "status", STATUSES[file.status] + (tone === "warning" ? ", with warnings" : ""));
  if (file.accepted > 0) status.append(make("small", "faint", counted(file.accepted, "accepted fault")));
  const row = make("tr", `file ${tone}`, status, name, ...counts);
  row.dataset.key = `file ${file.path}`;
  if (!file.details && !needsAttention(file) && file.accepted === 0) return [row];

  const isOpenAtFirst = place < OPEN_AT_FIRST;
  const isOpen = isPrinting || view.getAll("file").includes(file.path) || (isOpenAtFirst && !view.getAll("closed").includes(file.path));
  let openRow = isOpen ? drawOpenRow(file) : null;
  const toggle = Object.assign(make("button", "toggle"), { ariaLabel: `Details of ${file.path}`, ariaExpanded: String(isOpen) });
  name.prepend(toggle);
  // In a notebook's frame, the link would lead to the notebook.
  if (location.protocol !== "about:") name.append(drawLink(file));
  row.onclick = ({ target }) => {
    // Dragging over a path selects it, and is no click.
    if (target instanceof HTMLAnchorElement || (target !== toggle && !getSelection()?.isCollapsed)) return;
    openRow?.remove();
    openRow = openRow ? null : drawOpenRow(file);
    toggle.ariaExpanded = String(openRow !== null);
    view = new URLSearchParams([...view].filter(([key, path]) => path !== file.path || !["file", "closed"].includes(key)));
    if (openRow || isOpenAtFirst) view.append(openRow ? "file" : "closed", file.path);
    saveView("pushState");
    if (!openRow) return;
    row.after(openRow);
    revealFaults(openRow);
  };
  return openRow ? [row, openRow] : [row];
}

/** Adds rows until there are `count`. @type {(count: number) => void} */
function showFiles(count) {
  for (; shownCount < Math.min(count, listed.length); shownCount++) body.append(...drawFile(listed[shownCount], shownCount));
  const rest = listed.length - shownCount;
  find("#more").hidden = rest === 0;
  find("#rest").textContent = listed.length === 0 ? (files.length > 0 ? "No file matches these filters." : "No file was checked.")
    : rest > 0 ? `${counted(rest, "more file")} not ${isPrinting ? "printed. Filter the page to print them" : "shown"}.` : "";
  revealFaults(body);
}

/** @type {() => {key: string, sign: number}} */
function sorting() {
  const sort = view.get("sort") ?? "";
  const key = sort.replace(/^-/, "");
  return COLUMNS.some(([known]) => known === key) ? { key, sign: sort === key ? 1 : -1 } : { key: "rank", sign: 1 };
}

/** The place in the list of the file that was opened last, or -1. */
const linkedPlace = () => listed.findIndex((file) => file.path === view.getAll("file").pop());
const revealLinked = () => body.querySelectorAll(".file")[linkedPlace()]?.scrollIntoView();
const draw = () => keepingFocus(drawView, search);

function drawView() {
  const { key, sign } = sorting();
  listed = filtered().sort((/** @type {any} */ a, /** @type {any} */ b) => sign * (a[key] - b[key]));
  body.replaceChildren();
  shownCount = 0;
  showFiles(isPrinting ? MOST_PRINTED : Math.max(PAGE, Number(view.get("shown")) || 0, linkedPlace() + 1));
  drawCounts();
  const filters = FILTERS.flatMap((name) => (view.get(name) ? [`${name === "q" ? "path" : name} ${view.get(name)}`] : []));
  find("#shown").textContent = filters.length > 0 ? `${number(listed.length)} of ${number(files.length)}, with ${filters.join(", ")}` : number(files.length);
  find("#clear").hidden = filters.length === 0;
  document.querySelectorAll("#files > thead th").forEach((title, at) => {
    title.ariaSort = COLUMNS[at][0] !== key ? null : sign > 0 ? "ascending" : "descending";
  });
}

function showView() {
  search.value = view.get("q") ?? "";
  draw();
}

function followAddress() {
  view = new URLSearchParams(location.hash.slice(1));
  isTyping = false;
  showView();
  // The browser scrolls a view that was seen before to where it was left.
  if (history.state !== "seen") revealLinked();
}

/** @type {(isOn: boolean) => void} */
function setPrinting(isOn) {
  isPrinting = isOn;
  draw();
}

find("#files thead tr").append(...COLUMNS.map(([key, title], at) => {
  const button = make("button", "", title);
  button.onclick = () => {
    const isRising = sorting().key === key ? sorting().sign < 0 : at < 2;
    setInView("sort", isRising ? key : `-${key}`);
    saveView("pushState");
    draw();
  };
  return make("th", at < 2 ? "" : "number", button);
}));
search.oninput = () => {
  // One step in the history for a search, and not one for each key.
  setInView("q", search.value.trim());
  saveView(isTyping ? "replaceState" : "pushState");
  isTyping = true;
  draw();
};
find("#more").onclick = () => {
  const first = shownCount;
  showFiles(shownCount + 5 * PAGE);
  view.set("shown", String(shownCount));
  saveView("replaceState");
  focusOn(/** @type {HTMLElement} */ (body.querySelectorAll(".file")[first]));
};
find("#clear").onclick = () => {
  for (const name of FILTERS) setInView(name, null);
  saveView("pushState");
  showView();
  search.focus();
};
find("#skip").onclick = () => find("#files-title").focus();
addEventListener("popstate", followAddress);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
document.title = `${SIGNS[find("header").className] ?? "✕"} ${find("h1").textContent} · gridcheck`;
followAddress();
