// The filters, and the counts that lead to them. The address holds all state, so that a view can
// be linked to and Back works: `q`, `status`, `rule`, `folder`, `sort`, the files that were
// opened (`file`) or `closed`, and how many are `shown`.

const FILTERS = ["q", "status", "rule", "folder"];
let view = new URLSearchParams(location.hash.slice(1));

/** Whether the last step in the history is a search that is still being typed. */
let isTyping = false;

/** @type {(how: "pushState" | "replaceState") => void} */
function saveView(how) {
  isTyping = false;
  try {
    history[how]("seen", "", `#${view}`);
  } catch {
    // A page in a sandboxed frame has no address of its own.
  }
}

/** The files that would be listed, with these filters in place of the view's. @type {(changes?: Object<string, ?string>) => Entry[]} */
function filtered(changes = {}) {
  const { q, status, rule, folder } = { ...Object.fromEntries(view), ...changes };
  const words = (q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return files.filter((file) =>
    (!status || hasStatus(file, status))
    && (!rule || Object.hasOwn(file.byRule, rule))
    && (!folder || (file.folder === folder && (Boolean(status) || needsAttention(file))))
    && words.every((word) => file.lowerPath.includes(word)));
}

/** Any file may have warnings or accepted faults too. @type {(file: Entry, status: string) => boolean} */
const hasStatus = (file, status) => (status === "warning" ? file.warnings > 0 : status === "accepted" ? file.accepted > 0 : file.status === status);

/** @type {(key: string, value: ?string) => void} */
function setInView(key, value) {
  if (value) view.set(key, value);
  else view.delete(key);
  for (const ofTheList of ["file", "closed", "shown"]) view.delete(ofTheList);
}

/** @type {(className: string, kind: string, value: string, ...children: (Node | string)[]) => HTMLElement} */
function filterButton(className, kind, value, ...children) {
  const button = make("button", className, ...children);
  Object.assign(button.dataset, { kind, value, key: `${kind} ${value}` });
  button.ariaPressed = String(view.get(kind) === value);
  button.onclick = () => {
    setInView(kind, view.get(kind) === value ? null : value);
    saveView("pushState");
    draw();
  };
  return button;
}

/** @typedef {{size: number, label: string, note?: ?Prose}} Bar */

/** For each kind of bars, the most that have been shown. A list that shrank would take the focus with it. @type {Object<string, number>} */
const barsShown = { rule: 8, folder: 8 };

/** @type {(kind: string, bars: Map<string, Bar>) => HTMLElement} */
function drawBars(kind, bars) {
  const sorted = [...bars].sort((a, b) => b[1].size - a[1].size);
  if (sorted.length === 0) return make("p", "faint", "None.");
  const drawBar = (/** @type {[string, Bar]} */ [name, { size, label, note }]) => make("li", "",
    filterButton("bar", kind, name, drawPath(name), box("length", { width: percent(size / sorted[0][1].size) }), make("span", "number", label), note ? make("small", "faint", "Expected: ", ...drawProse(note)) : ""));
  const chosen = sorted.findIndex(([name]) => name === view.get(kind));
  if (!isPrinting) barsShown[kind] = Math.max(barsShown[kind], document.querySelectorAll(`[data-kind=${kind}]:not(.printed *)`).length);
  return growingList(isPrinting ? "printed" : "", sorted, drawBar, Math.max(barsShown[kind], chosen + 1), 100);
}

/** Each count is of what a click on it would list. */
function drawCounts() {
  const statuses = Object.entries(STATUSES).filter(([status]) => status !== "accepted" || files.some((file) => file.accepted > 0));
  find("#statuses").replaceChildren(...statuses.map(([status, label]) =>
    filterButton(status, "status", status, make("strong", "", number(filtered({ status }).length)), make("span", "status", label))));

  /** @type {Map<string, number[]>} */
  const rules = new Map();
  for (const file of filtered({ rule: null })) {
    for (const [id, count] of Object.entries(file.byRule)) {
      const [findings, inFiles] = rules.get(id) ?? [0, 0];
      rules.set(id, [findings + count, inFiles + 1]);
    }
  }
  find("#rules").replaceChildren(drawBars("rule", new Map([...rules].map(([id, [size, inFiles]]) =>
    [id, { size, label: `${number(size)} in ${counted(inFiles, "file")}`, note: meanings.get(id) }]))));

  /** @type {Map<string, number>} */
  const folders = new Map();
  for (const file of filtered({ folder: null })) {
    if (view.get("status") || needsAttention(file)) folders.set(file.folder, (folders.get(file.folder) ?? 0) + 1);
  }
  find("#folders-title").textContent = view.get("status") ? "Files by folder" : "Files that need attention, by folder";
  find("#folders").replaceChildren(drawBars("folder", new Map([...folders].map(([name, size]) => [name, { size, label: counted(size, "file") }]))));
}
