"""Opens HTML reports in headless Chromium, where `page_probe.js` works each as a reader would.

usage: page_test.py GRIDCHECK [CASE...]      (CHROMIUM names the browser, if it is not `chromium`)
"""

import html
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from page_cases import CASES, Case
from pypdf import PdfReader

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


def write_page(gridcheck: Path, case: Case, folder: Path) -> Path:
    for name, text in case.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    if case.before:
        subprocess.run([gridcheck, *case.before], cwd=folder, capture_output=True, check=True)
    command = [str(gridcheck), "--format", "html", *case.args]
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    page = folder / "report.html"
    page.write_text(run.stdout, encoding="utf-8")
    return page


def chromium(page: Path, action: str, address: str = "") -> str:
    # Chromium refuses to start as root with its sandbox on.
    sandbox = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    profile = f"--user-data-dir={page.parent / 'profile'}"
    browser = os.environ.get("CHROMIUM", "chromium")
    command = [browser, *FLAGS, *sandbox, profile, action, page.as_uri() + address]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout


def probe(page: Path, name: str, address: str) -> dict[str, object]:
    script = Path(__file__).with_name("page_probe.js").read_text(encoding="utf-8")
    with page.open("a", encoding="utf-8") as out:
        out.write(f"<script>{script}addEventListener('load', () => probe('{name}'));</script>")
    dom = chromium(page, "--dump-dom", address)
    return dict(json.loads(html.unescape(re.findall("<title>(.*?)</title>", dom, re.DOTALL)[0])))


def print_out(page: Path) -> dict[str, object]:
    """Only a real PDF shows what is printed: the page is laid out again while it is made."""
    pdf = page.with_suffix(".pdf")
    chromium(page, f"--print-to-pdf={pdf}")
    text = "".join(sheet.extract_text() for sheet in PdfReader(pdf).pages)
    return {"text": re.sub(r"\s+", "", text)}


def faults(gridcheck: Path, name: str, case: Case) -> list[str]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page = write_page(gridcheck, case, Path(folder))
        seen = print_out(page) if case.is_printed else probe(page, name, case.address)
    missing = [part for part in case.text if part not in str(seen.get("text"))]
    return ([f"the text lacks {missing!r}"] if missing else []) + [
        f"{key}: {seen.get(key, seen.get('error'))!r}, not {expected!r}"
        for key, expected in case.expected.items()
        if seen.get(key) != expected
    ]


def main() -> None:
    gridcheck, names = Path(sys.argv[1]).resolve(), sys.argv[2:] or list(CASES)
    failed = 0
    for name in names:
        found = faults(gridcheck, name, CASES[name])
        failed += bool(found)
        for fault in found:
            print(f"{name}: {fault}")
    print(f"page: {len(names) - failed} passed, {failed} failed")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
