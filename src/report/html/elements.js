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

/** @type {(share: number) => string} */
const percent = (share) => `${100 * share}%`;

/** A path that breaks after its slashes. @type {(path: string) => HTMLElement} */
const drawPath = (path) => make("span", "path", ...path.split(/(?<=\/)/).flatMap((part) => [part, make("wbr")]));

/** @type {(element: HTMLElement) => void} */
function focusOn(element) {
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus();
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
