"""Opens the HTML report in headless Chromium: it must render, filter and sort, and run no cell text.

usage: page_test.py GRIDCHECK        (CHROMIUM names the browser, if it is not `chromium`)
"""
import html
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ATTACKS = ["</script><script>window.ran = 1</script>", "<img src=x onerror=window.ran=1>", "<!--<script>"]

# Appended to the page, where it works the controls as a reader would.
PROBE = """<script>
addEventListener("load", () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const paths = () => all(".file .path").map((path) => path.textContent);
  const type = (text) => Object.assign(all("#filter")[0], { value: text }).dispatchEvent(new Event("input"));
  const seen = { rows: paths().length, text: document.body.innerText, marked: all(".grid .fault").length, tiles: all(".map rect").length };
  type("GOOD/14");
  seen.byPath = paths().length;
  all("#clear")[0].click();
  all("[data-value=ragged-row]")[0].click();
  seen.byRule = paths();
  all(".file")[0].click();
  seen.openAfterClick = all(".details").length;
  all("#clear")[0].click();
  all("#files > thead button")[2].click();
  seen.tallest = paths()[0];
  all("#more")[0].click();
  Object.assign(seen, { allRows: paths().length, ran: "ran" in window, images: all("img").length, loads: performance.getEntriesByType("resource").length });
  document.title = JSON.stringify(seen);
});
</script>"""


def write_page(gridcheck: Path, folder: Path) -> Path:
    files = {f"good/{number}.csv": "1,2\n" for number in range(150)}
    files["good/7.csv"] = "1,2\n" * 50
    files["ragged.csv"] = "1,2\n1\n1,2\n"
    files[f"{ATTACKS[1]}/cells.csv"] = "".join(f"{attack},1\n" for attack in ATTACKS)
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    run = subprocess.run([gridcheck, "--no-config", "--format", "html"], cwd=folder, capture_output=True, encoding="utf-8")
    page = folder / "report.html"
    page.write_text(run.stdout + PROBE, encoding="utf-8")
    return page


def observe(page: Path) -> dict[str, object]:
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync".split()
    # Chromium refuses to start as root with its sandbox on.
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [os.environ.get("CHROMIUM", "chromium"), *flags, f"--user-data-dir={page.parent / 'profile'}", "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    return json.loads(html.unescape(re.findall("<title>(.*?)</title>", dom, re.S)[0]))


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        seen = observe(write_page(Path(sys.argv[1]).resolve(), Path(folder)))
    text = str(seen.pop("text"))
    seen["missingText"] = [part for part in [*ATTACKS, "2 of 152 files failed"] if part not in text]
    expected = {
        "rows": 100, "allRows": 152, "marked": 3, "tiles": 4, "byPath": 11, "byRule": ["ragged.csv"], "openAfterClick": 0,
        "tallest": "good/7.csv", "ran": False, "images": 0, "loads": 0, "missingText": [],
    }
    wrong = [key for key in expected if seen[key] != expected[key]]
    for key in wrong:
        print(f"{key}: {seen[key]!r}, not {expected[key]!r}")
    print(f"page: {len(expected) - len(wrong)} passed, {len(wrong)} failed")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
