"""A result's page as plain blocks, for the writers of other formats. So they show the page's very numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import lxml.html

_STYLES = {"strong": "bold", "i": "italic", "code": "code", "sub": "sub"}
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_MOST_COLUMNS = 8  # that fit across a page, beside the first


@dataclass(frozen=True)
class Run:
    """A line break is a run of its own."""

    text: str
    styles: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Text:
    """`role` is h1, h2, p, note, item, reference or pre."""

    role: str
    runs: list[Run]


@dataclass(frozen=True)
class Cell:
    runs: list[Run]
    span: int = 1
    is_text: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    head: list[list[Cell]]
    body: list[list[Cell]]

    @property
    def shares(self) -> list[float]:
        """Of the page's width, for each column, by what it holds."""
        widths = [4.0] * sum(cell.span for cell in self.body[0])
        for row in self.head + self.body:
            place = 0
            for cell in row:
                lines = "".join(run.text for run in cell.runs).split("\n")
                longest = max(map(len, " ".join(lines).split() if row in self.head else lines), default=0)
                if cell.span == 1:
                    widths[place] = max(widths[place], min(longest, 34))
                place += cell.span
        return [(width + 3) / (sum(widths) + 3 * len(widths)) for width in widths]


@dataclass(frozen=True)
class Figure:
    kind: str
    title: str
    alternative: str


Block = Text | Table | Figure


def blocks(html: str) -> list[Block]:
    """What has the class `screen` is left out, as in print."""
    root = lxml.html.fragment_fromstring(_UNWRITABLE.sub("", html), create_parent=True)
    for element in root.find_class("screen"):
        element.drop_tree()
    return list(_blocks(root))


def _blocks(element: Any) -> Iterator[Block]:
    if element.tag == "pre":
        yield Text("pre", [Run(part) for part in re.split("(\n)", element.text_content()) if part])
    elif element.tag in ("h1", "h2", "p", "li"):
        role = "reference" if "reference" in element.classes else "note" if "hint" in element.classes else element.tag
        if runs := _runs(element):
            yield Text("item" if role == "li" else role, runs)
    elif element.tag == "img":
        yield Figure(element.get("data-plot"), element.get("data-title"), element.get("alt"))
    elif element.tag == "table":
        yield from _tables(element)
    else:
        for child in element:
            yield from _blocks(child)


def _pieces(element: Any, styles: frozenset[str]) -> Iterator[Run]:
    styles |= {_STYLES[element.tag]} if element.tag in _STYLES else set()
    if element.tag == "br" or "line" in element.classes:
        yield Run("\n")
    yield Run("▼ " * ("against" in element.classes) + re.sub(r"[ \t\n]+", " ", element.text or ""), styles)
    for child in element:
        yield from _pieces(child, styles)
        yield Run(re.sub(r"[ \t\n]+", " ", child.tail or ""), styles)


def _runs(element: Any) -> list[Run]:
    """With white space as a browser shows it."""
    runs: list[Run] = []
    for run in _pieces(element, frozenset()):
        if text := run.text.lstrip(" ") if not runs or runs[-1].text[-1] in " \n" else run.text:
            runs.append(replace(run, text=text))
    return runs and [*runs[:-1], replace(runs[-1], text=runs[-1].text.rstrip(" "))]


def _tables(element: Any) -> Iterator[Table]:
    """A heading that spans two rows goes in the lower. A table that is too wide is cut in several."""

    def cell(each: Any, place: int) -> Cell:
        return Cell(_runs(each), int(each.get("colspan", 1)), place == 0 or "text" in each.classes)

    head, body = (
        [[cell(each, place) for place, each in enumerate(row)] for row in element.xpath(f"{part}/tr")]
        for part in ("thead", "tbody")
    )
    if head[1:] and (top := element.xpath("thead/tr[1]/*"))[0].get("rowspan"):
        below, merged = iter(head[1]), list[Cell]()
        for place, each in enumerate(top):
            if each.get("rowspan"):
                merged.append(head[0][place])
                head[0][place] = Cell([])
            else:
                merged += [replace(next(below), is_text=False) for _ in range(head[0][place].span)]
        head[1] = merged
    if not body:
        return
    title, width = element.getparent().get("aria-label"), max(map(len, head + body))
    step = width if any(each.span > 1 for row in head + body for each in row) else _MOST_COLUMNS
    for start in range(1, max(width, 2), step):
        own = ([[row[0], *row[start : start + step]] for row in rows] for rows in (head, body))
        yield Table(title + ", continued" * (start > 1), *own)
