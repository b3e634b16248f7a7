"""Writes blocks as a Word document, with tables and figures in APA style."""

import io
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import count
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH as ALIGN
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from oddsmith.app.reports.document import Block, Cell, Figure, Run, Table, Text

_WIDTH = Inches(6.5)
_STYLES = {
    "h1": "Title",
    "h2": "Heading 1",
    "item": "List Bullet",
    "note": "Note",
    "reference": "Reference",
    "pre": "Code",
}


def write(blocks: list[Block], title: str, picture: Callable[[str], bytes]) -> bytes:
    """`picture` gives a plot as PNG."""
    document, tables, figures = _blank(title), count(1), count(1)
    for block in blocks:
        if isinstance(block, Text):
            _fill(document.add_paragraph(style=_STYLES.get(block.role)), block.runs)
            continue
        label = f"Figure {next(figures)}" if isinstance(block, Figure) else f"Table {next(tables)}"
        caption = [Run(label, frozenset(["bold"])), Run("\n"), Run(block.title, frozenset(["italic"]))]
        _fill(document.add_paragraph(style="Caption"), caption)
        if isinstance(block, Table):
            _table(document, block)
        else:
            shape = document.add_picture(io.BytesIO(picture(block.kind)))
            scale = min(1, _WIDTH / shape.width, Inches(8) / shape.height)
            shape.width, shape.height = int(scale * shape.width), int(scale * shape.height)
            shape._inline.docPr.set("descr", block.alternative)
    document.save(file := io.BytesIO())
    return file.getvalue()


def _blank(title: str) -> Any:
    document: Any = docx.Document()
    facts, styles, section = document.core_properties, document.styles, document.sections[0]
    facts.title, facts.author, facts.comments = title[:200], "", ""
    facts.created = facts.modified = datetime.now(UTC)
    section.left_margin = section.right_margin = Inches(1)
    for name in ("Note", "Reference", "Code", "Cell"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    sizes = {"Normal": 11, "Title": 16, "Heading 1": 12, "Caption": 11, "Note": 9.5, "Code": 9, "Cell": 9.5}
    for name, size in sizes.items():
        font = styles[name].font
        for themed in styles[name].element.xpath("w:rPr/w:rFonts | w:pPr/w:pBdr"):
            themed.getparent().remove(themed)
        font.name, font.size, font.color.rgb = "Consolas" if name == "Code" else "Calibri", Pt(size), RGBColor(0, 0, 0)
    styles["Caption"].font.bold = False
    caption, cell, note, reference = (
        styles[name].paragraph_format for name in ("Caption", "Cell", "Note", "Reference")
    )
    caption.keep_with_next, caption.space_before, caption.space_after, note.space_before = True, Pt(12), Pt(4), Pt(6)
    cell.space_before, cell.space_after, cell.line_spacing = Pt(2), Pt(2), 1
    reference.left_indent, reference.first_line_indent = Inches(0.5), Inches(-0.5)
    return document


def _fill(paragraph: Any, runs: list[Run]) -> None:
    for run in runs:
        font = paragraph.add_run(run.text).font
        for style in run.styles - {"code"}:
            setattr(font, "subscript" if style == "sub" else style, True)


def _element(name: str, **values: str) -> Any:
    return OxmlElement(f"w:{name}", {qn(f"w:{key}"): value for key, value in values.items()})


def _table(document: Any, block: Table) -> None:
    """With rules above and below, and under the headings, and no others."""
    widths, rows = [int(share * _WIDTH) for share in block.shares], block.head + block.body
    table, style = document.add_table(0, len(widths)), document.styles["Cell"].style_id
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for index, cells in enumerate(rows):
        row = table.add_row()
        is_head, free = index < len(block.head), row.cells
        if is_head:
            row._tr.get_or_add_trPr().append(_element("tblHeader"))
        for cell in cells:
            target, free = _spanning(free, cell), free[cell.span :]
            _fill(paragraph := target.paragraphs[0], cell.runs)
            paragraph._p.style = style  # by its name, python-docx would search all styles for each cell
            paragraph.alignment = ALIGN.LEFT if cell.is_text else ALIGN.CENTER if cell.span > 1 else ALIGN.RIGHT
            if len(rows) < 25 and index + 1 < len(rows):
                paragraph.paragraph_format.keep_with_next = True
            is_ruled = index + 1 in (len(block.head), len(rows)) or (is_head and bool(cell.runs))
            if sides := ["top"] * (index == 0) + ["bottom"] * is_ruled:
                target._tc.get_or_add_tcPr().append(borders := _element("tcBorders"))
                borders.extend(_element(side, val="single", sz="6", color="000000") for side in sides)


def _spanning(free: Any, cell: Cell) -> Any:
    """Not by `merge`, whose time grows with the table."""
    first, *covered = free[: cell.span]
    for each in covered:
        first.width += each.width
        first._tc.getparent().remove(each._tc)
    first._tc.grid_span = cell.span
    return first
