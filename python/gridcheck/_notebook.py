"""Shows a report in a notebook."""

import html
from collections.abc import Callable

# A notebook saves its output, so a large page would bloat the file.
MAX_CHARACTERS = 2_000_000


def show(page: str, text: Callable[[], str]) -> str:
    """The page, or the text if the page is too large."""
    if len(page) > MAX_CHARACTERS:
        return f"<pre>{html.escape(text())}</pre>"
    # The frame keeps the page's styles and script apart from the notebook's.
    return (
        f'<iframe title="gridcheck report" sandbox="allow-scripts" srcdoc="{html.escape(page)}"'
        ' style="width: 100%; height: 36rem; border: 0; resize: vertical"></iframe>'
    )
