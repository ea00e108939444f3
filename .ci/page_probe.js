// Appended to a report by page_test.py. It works the controls, and leaves what it saw in the title.
async function probe(seen) {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);
  const paths = () => all(".file .path").map((path) => path.textContent);
  const type = (value) => Object.assign(one("#filter"), { value }).dispatchEvent(new Event("input"));
  const back = () => new Promise((done) => { addEventListener("popstate", done, { once: true }); history.back(); });
  const showAll = () => { while (!one("#more").hidden) one("#more").click(); };

  seen.title = document.title;
  seen.linked = { isOpen: all(".file").pop().nextElementSibling?.className === "details", search: one("#filter").value };
  one("#clear").click();
  one("#files > thead button").click();
  seen.text = document.body.innerText;
  seen.marked = all(".grid .fault").length > 0;
  seen.mapNames = all(".map .column").map((name) => name.textContent).filter(isNaN);
  seen.gauge = one(".gauge .bounds").textContent;

  dispatchEvent(new Event("beforeprint"));
  seen.printed = { rows: paths().length, open: all(".details").length };
  dispatchEvent(new Event("afterprint"));
  seen.afterPrint = paths().length;

  seen.rows = [paths().length];
  showAll();
  seen.rows.push(paths().length);
  seen.focusAfterMore = document.activeElement === all(".file")[100];

  one("#files > thead th:nth-child(3) button").click();
  seen.tallest = paths()[0];
  one(".details details").open = true;
  await new Promise((done) => setTimeout(done, 50));
  while (!one(".details details button").hidden) one(".details details button").click();
  seen.listed = one(".details details ul").children.length;
  await back();
  await back();

  type("GOOD/14 ");
  seen.byPath = paths().length;
  type("no such file");
  seen.nothing = one("#rest").textContent;
  location.hash = "";
  await new Promise((done) => addEventListener("hashchange", done, { once: true }));
  one("[data-value=ragged-row]").click();
  Object.assign(seen, { byRule: paths(), address: location.hash });
  await back();
  seen.afterBack = paths().length;
  seen.warned = one("[data-value=warning] strong").textContent;

  // Under any one filter, each count must be what a click on it lists.
  const buttons = () => all("[data-kind]").map(({ dataset }) => `[data-kind=${dataset.kind}][data-value="${CSS.escape(dataset.value)}"]`);
  seen.wrongCounts = [];
  for (const first of ["[data-value=warning]", "[data-value=some]", "[data-value=blank-row]"]) {
    one(first).click();
    for (const second of buttons().filter((button) => one(button).dataset.kind !== one(first).dataset.kind)) {
      const promised = Number(one(second).querySelector("strong, .number").textContent.match(/(\d+)\D*$/)[1]);
      one(second).click();
      showAll();
      if (paths().length !== promised) seen.wrongCounts.push([first, second, promised, paths().length]);
      one(second).click();
    }
    one("#clear").click();
  }
  Object.assign(seen, { ran: "ran" in window, images: all("img").length, loads: performance.getEntriesByType("resource").length });
}

addEventListener("load", async () => {
  const seen = {};
  await probe(seen).catch((error) => (seen.error = error.stack));
  // A title loses double spaces.
  document.title = JSON.stringify(seen).replaceAll(" ", "\\u0020");
});
