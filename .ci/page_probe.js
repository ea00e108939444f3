// Appended to a report by page_test.py. Each probe works the controls for the case of its name in
// page_cases.py, and what it saw is left in the title.
const probes = (() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const paths = () => texts(".file .path");
  const type = (value) => Object.assign(one("#filter"), { value }).dispatchEvent(new Event("input"));
  const pause = () => new Promise((done) => setTimeout(done, 50));
  const back = () => new Promise((done) => { addEventListener("popstate", done, { once: true }); history.back(); }).then(pause);
  const showAll = () => { while (!one("#more").hidden) one("#more").click(); };
  /** As Enter does on a control that was reached with Tab. */
  const press = (control) => { control.focus(); control.click(); return pause(); };
  const focused = () => document.activeElement.ariaLabel ?? document.activeElement.dataset.value ?? document.activeElement.tagName;
  const tiles = () => all(".tile").map((tile) => tile.title);

  return {
    async overall(seen) {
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
      seen.focusAfterMore = all(".file")[100].contains(document.activeElement);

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
    },

    profile(seen) {
      seen.titles = texts(".profile .titles span");
      seen.doubted = texts(".profile li.warning > :first-child code");
      for (const row of all(".profile li")) {
        seen[row.querySelector("code").textContent] = [...row.children].slice(1).map((cell) => cell.innerText.replace(/\s+/g, " ").trim());
      }
      const heights = (row) => [...all(".profile li")[row].querySelectorAll(".bars span")].map((bar) => bar.offsetHeight);
      seen.heightsOfIds = new Set(heights(0)).size;
      seen.barsOfOutlier = heights(2).map((height) => Number(height > 0)).join("");
      seen.text = one(".profile").innerText;
    },

    values(seen) {
      seen.count = texts(".findings > li > .status");
      seen.values = texts(".findings .values > span");
    },

    columns(seen) {
      seen.counts = texts(".findings > li > .status");
      seen.columns = all(".findings > li").map((entry) => entry.textContent.match(/In column \d+ \((\w+)\)/)[1]);
    },

    doubts(seen) {
      seen.headline = [one("header").className, one("h1").textContent, document.title[0]];
      seen.counts = texts(".findings > li > .status");
    },

    async rule(seen) {
      const look = () => ({ excerpt: texts("figure:has(.grid) h3"), tiles: tiles().length, unlisted: one(".panel").textContent.match(/(\d+) findings counted/)?.[1] });
      seen.both = look();
      await press(one("[data-value=range]"));
      seen.second = look();
      await press(one("[data-value=type]"));
      seen.first = look();
    },

    map(seen) {
      seen.tiles = tiles();
      seen.marked = texts(".map .marked");
      seen.places = texts(".findings > li > .status");
    },

    async history(seen) {
      type("a");
      type("a/");
      await press(one("[data-value=fail]"));
      type("a/1");
      seen.back = [];
      for (let step = 0; step < 3; step++) seen.back.push(await back().then(() => location.hash));

      await press(one("#more"));
      const toggle = all(".toggle")[200];
      await press(toggle);
      const top = toggle.getBoundingClientRect().top;
      await back();
      seen.afterMore = { rows: paths().length, open: all(".details").length, moved: all(".toggle")[200]?.getBoundingClientRect().top - top };
    },

    async focus(seen) {
      await press(all(".toggle")[12]);
      await back();
      seen.afterBack = focused();
      await press(all(".permalink")[13]);
      seen.afterLink = [focused(), location.hash];
      await press(one("#folders .link"));
      seen.afterMore = focused();
      seen.afterFolder = [];
      for (let times = 0; times < 2; times++) seen.afterFolder.push(await press(one("[data-value=f15]")).then(focused));
    },

    code(seen) {
      seen.code = [...new Set(texts(".code, .note code"))];
      seen.backticks = document.body.innerText.match(/`\w*`?/g).filter((text) => text !== "`cell`");
      seen.text = document.body.innerText;
    },

    async baseline(seen) {
      seen.headline = one("h1").textContent;
      seen.statuses = all(".file .status").map((status) => status.innerText);
      await press(one("[data-value=accepted]"));
      seen.filtered = paths();
      seen.text = document.body.innerText;
    },
  };
})();

async function probe(name) {
  const seen = {};
  try {
    await probes[name](seen);
  } catch (error) {
    seen.error = error.stack;
  }
  // A title loses double spaces.
  document.title = JSON.stringify(seen).replaceAll(" ", "\\u0020");
}
