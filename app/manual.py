"""The pages under docs/, as the app serves them."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup

FOLDER = Path(__file__).parent.parent / "docs"
CONTENTS = (
    "tutorial",
    "analyses",
    "hypotheses",
    "default-tests",
    "beyond-means",
    "over-time",
    "data",
    "reports",
    "methods",
    "performance",
    "api",
    "hosting",
    "architecture",
)


@dataclass(frozen=True)
class Page:
    title: str
    html: Markup


@cache
def page(name: str) -> Page:
    """Headings get the anchors that code hosts give them, and the pages link to each other as there."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse((FOLDER / f"{name}.md").read_text(encoding="utf-8"))
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", following.content.lower()).replace(" ", "-"))
        for link in (child for child in following.children or [] if child.type == "link_open"):
            link.attrSet("href", re.sub(r"^([\w-]+)\.md", r"\1", str(link.attrGet("href"))))
    html = parser.renderer.render(tokens, parser.options, {}).replace("<pre>", '<pre tabindex="0">')
    html = html.replace("<table>", '<div class="scroll" tabindex="0"><table>').replace("</table>", "</table></div>")
    return Page(tokens[1].content, Markup(html.replace("<th></th>", "<td></td>")))
