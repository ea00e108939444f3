// The results, as `data.rs` wrote them.

/** @typedef {{value: string, min?: string, max?: string, unit?: string}} Measured */
/** @typedef {[line: ?number, message: Prose, hint: ?Prose, measured: ?Measured]} Finding */
/** @typedef {{rule: string, severity: string, count: number, column: string, commonest: [string, number][]}} ColumnCount */
/** @typedef {ColumnCount & {exact: boolean, lines: string, noun: string, valued: number, findings: Finding[]}} Fold */
/** @typedef {{line: ?number, mark: string, cells: string[][], more: boolean}} ExcerptRow */
/** @typedef {{rule: ?string, caption: string, titles: string[], rows: ExcerptRow[]}} Excerpt */
/** @typedef {{rows: number, columns: number, tile_rows: number, tile_columns: number, tiles: number[], names?: string[],
 *   last_names?: string[], lines?: number[], margin?: number, by_rule?: Object<string, number[]>}} GridMap */
/** @typedef {{name?: string, type: string, missing: number, distinct: number, more_distinct?: boolean, min?: string, max?: string,
 *   median?: string, histogram?: number[], commonest?: [string, number][], commonest_words?: [string, number][],
 *   other_type?: number, findings?: number, estimated?: string[]}} Profile */
/** @typedef {{folds: Fold[], rest: ColumnCount[], unlisted: number, unlistedByRule: Object<string, number>, cut: Object<string, number>,
 *   excerpt: ?Excerpt, map: ?GridMap, profile: Profile[]}} Details */
/** @typedef {{path: string, lowerPath: string, folder: string, status: string, rank: number, order: number, rows: number, columns: number,
 *   violations: number, warnings: number, accepted: number, guesses: string, byRule: Object<string, number>, details: ?Details}} Entry */

/** @type {Object<string, string>} */
const STATUSES = { fail: "Failed", error: "Not checked", warning: "With warnings", accepted: "With accepted faults", pass: "Passed" };

const data = JSON.parse(find("#data").textContent ?? "");
/** What each rule means. @type {Map<string, ?Prose>} */
const meanings = new Map(data.pop());

/** @type {Entry[]} */
const files = data.map((/** @type {any[]} */ fields, /** @type {number} */ order) => {
  const [path, status, rows, columns, violations, warnings, accepted, guesses, byRule, details] = fields;
  const folder = path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || ".";
  const rank = Object.keys(STATUSES).indexOf(status !== "pass" ? status : warnings > 0 ? "warning" : accepted > 0 ? "accepted" : "pass");
  return { path, lowerPath: path.toLowerCase(), folder, status, rank, order, rows, columns, violations, warnings, accepted, guesses, byRule, details };
});

/** @type {(file: Entry) => boolean} */
const needsAttention = (file) => file.status !== "pass" || file.warnings > 0;
