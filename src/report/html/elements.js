// Builds elements. Text from cells and paths only ever becomes a text node.

/** While this is set, nothing waits behind a button. */
let isPrinting = false;

/** @type {(selector: string) => HTMLElement} */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const formatter = new Intl.NumberFormat("en");
/** @type {(count: number) => string} */
const number = (count) => formatter.format(count);
/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(tag: string, className?: string, ...children: (Node | string)[]) => HTMLElement} */
function make(tag, className = "", ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** @type {(className: string, style: Object<string, string>, ...children: (Node | string)[]) => HTMLElement} */
function box(className, style, ...children) {
  const element = make("span", className, ...children);
  Object.assign(element.style, style);
  return element;
}

/** @typedef {string | string[]} Prose A list has plain text and code by turns. */

/** @type {(prose: Prose) => (Node | string)[]} */
const drawProse = (prose) => [prose].flat().map((part, at) => (at % 2 === 0 ? part : make("code", "code", part)));

/** @type {(share: number) => string} */
const percent = (share) => `${100 * share}%`;

/** A path that breaks after its slashes. @type {(path: string) => HTMLElement} */
const drawPath = (path) => make("span", "path", ...path.split(/(?<=\/)/).flatMap((part) => [part, make("wbr")]));

/** Focuses the first control within `element`, or else the element. @type {(element: HTMLElement, options?: FocusOptions) => void} */
function focusOn(element, options) {
  const target = /** @type {HTMLElement} */ (element.querySelector("button:not([hidden]), summary") ?? element);
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus(options);
}

/**
 * Runs `redraw`, and then puts the focus on whatever has the same `data-key` as what had it.
 * @type {(redraw: () => void, fallback: HTMLElement) => void}
 */
function keepingFocus(redraw, fallback) {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const key = focused.closest("[data-key]")?.getAttribute("data-key");
  redraw();
  if (focused.isConnected && !focused.hidden) return;
  focusOn((key && find(`[data-key="${CSS.escape(key)}"]`)) || fallback, { preventScroll: true });
}

/**
 * A list that shows `first` items, and ten times as many at each press of its button.
 * @type {<T>(className: string, items: T[], draw: (item: T) => HTMLElement, first: number, printed: number) => HTMLElement}
 */
function growingList(className, items, draw, first, printed) {
  const [list, button] = [make("ul", className), make("button", "link")];
  const grow = (/** @type {number} */ length) => {
    for (const item of items.slice(list.children.length, length)) list.append(draw(item));
    button.textContent = `Show more (${number(items.length - list.children.length)} left)`;
    button.hidden = list.children.length === items.length;
  };
  button.onclick = () => {
    const length = list.children.length;
    grow(length + Math.min(9 * length, 5000));
    focusOn(/** @type {HTMLElement} */ (list.children[length]));
  };
  grow(isPrinting ? printed : first);
  const rest = make("p", "faint", `${number(items.length - printed)} more are on the page, and not printed.`);
  return make("div", "", list, isPrinting && !button.hidden ? rest : button);
}
