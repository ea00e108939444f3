"""Opens the HTML report in headless Chromium, where `page_probe.js` works it as a reader would.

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
RULES = """
[[check]]
files = "long/*.csv"
column.kg = { type = "number", median = { min = 5, max = 9 } }

[[check]]
exclude = "long/*.csv"
cells.below = "equal"
"""
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--virtual-time-budget=20000",
]

EXPECTED: dict[str, object] = {
    "title": "✕ 15 of 165 files failed · gridcheck",
    "linked": {"isOpen": True, "search": "good"},
    "rows": [100, 165],
    "focusAfterMore": True,
    "marked": True,
    "mapNames": ["id", "kg"],
    "gauge": "allowed: 5 to 9",
    "byPath": 11,
    "nothing": "No file matches these filters.",
    "byRule": ["ragged.csv"],
    "address": "#rule=ragged-row",
    "afterBack": 100,
    "wrongCounts": [],
    "warned": "2",
    "tallest": "long/a.csv",
    "listed": 1500,
    "printed": {"rows": 165, "open": 16},
    "afterPrint": 100,
    "ran": False,
    "images": 0,
    "loads": 0,
    "missingText": [],
}


def write_page(gridcheck: Path, folder: Path) -> Path:
    files = {f"good/{number}.csv": "1,2\n" for number in range(150)}
    files["good/99.csv"] = "1,2\n\n1,2\n"
    files |= {f"some/{number}.csv": "1,2\n1,3\n" for number in range(12)}
    files["some/0.csv"] = "1,2\n\n1,3\n"
    files["ragged.csv"] = "1,2\n1\n1,2\n"
    files["long/a.csv"] = "id,kg\n1,70\n" + "2,two  spaces\n" * 1500
    files[f"{ATTACKS[1]}/cells.csv"] = "".join(f"{attack},1\n" for attack in ATTACKS)
    files["gridcheck.toml"] = RULES
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    command = [str(gridcheck), "--format", "html", "--max-findings", "0"]
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    probe = Path(__file__).with_name("page_probe.js").read_text(encoding="utf-8")
    page = folder / "report.html"
    page.write_text(f"{run.stdout}<script>{probe}</script>", encoding="utf-8")
    return page


def observe(page: Path) -> dict[str, object]:
    # Chromium refuses to start as root with its sandbox on.
    sandbox = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    profile = f"--user-data-dir={page.parent / 'profile'}"
    address = f"{page.as_uri()}#q=good&sort=order&file=good%2F99.csv"
    command = [os.environ.get("CHROMIUM", "chromium"), *FLAGS, *sandbox, profile, "--dump-dom", address]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    return dict(json.loads(html.unescape(re.findall("<title>(.*?)</title>", dom, re.DOTALL)[0])))


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        seen = observe(write_page(Path(sys.argv[1]).resolve(), Path(folder)))
    text = str(seen.pop("text", seen))
    wanted = [*ATTACKS, "two  spaces", "1,500 times", "1,516 violations", "Expected: "]
    seen["missingText"] = [part for part in wanted if part not in text]
    wrong = [key for key in EXPECTED if seen.get(key) != EXPECTED[key]]
    for key in wrong:
        print(f"{key}: {seen.get(key, seen.get('error'))!r}, not {EXPECTED[key]!r}")
    print(f"page: {len(EXPECTED) - len(wrong)} passed, {len(wrong)} failed")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
