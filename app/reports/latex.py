"""Writes blocks as a LaTeX document that pdfLaTeX, XeLaTeX and LuaLaTeX all compile."""

import re
import unicodedata

from oddsmith.app.reports.document import Block, Cell, Figure, Run, Table, Text

_NAMED = {
    "\\": "textbackslash",
    "^": "textasciicircum",
    "~": "textasciitilde",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
    "`": "textasciigrave",
    '"': "textquotedbl",
}
_MATH = {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "−": "-", "×": r"\times", "±": r"\pm", "▼": r"\blacktriangledown"}
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_ESCAPES = str.maketrans(
    {letter: "\\" + letter for letter in "{}$&#_%"}
    | {letter: rf"\{name}{{}}" for letter, name in _NAMED.items()}
    | {letter: f"${math}$" for letter, math in _MATH.items()}
    | {letter: f"$\\{name.lower() if letter.islower() else name.title()}$" for letter, name in _GREEK.items()}
    | {"[": "{[}", "*": "{*}", "\n": r"\leavevmode\newline{}"}
)
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_COMMANDS = {"bold": "textbf", "italic": "textit", "code": "texttt", "sub": "textsubscript"}
_ROLES = {
    "h1": r"\section*{%s}",
    "h2": r"\subsection*{%s}",
    "note": r"{\small %s\par}",
    "item": r"\textbullet\ %s",
    "reference": r"\hangindent=2em %s\par",
    "pre": r"{\small\ttfamily\raggedright %s\par}",
}
_PREAMBLE = r"""% Written by Oddsmith. For the figures, save each plot as PDF beside this file.
% For names in other scripts than Latin, use XeLaTeX or LuaLaTeX, and choose a font that has them with \setmainfont.
\documentclass{article}
\usepackage[margin=1in]{geometry}
\usepackage{amssymb, array, booktabs, graphicx, iftex, longtable, parskip}
\usepackage[labelfont=bf, textfont=it, labelsep=newline, singlelinecheck=false]{caption}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
LETTERS\else
  \usepackage{fontspec}
\fi
\setlength{\emergencystretch}{3em}
\begin{document}
"""


def escaped(text: str) -> str:
    text = re.sub(r"([-,'])(?=\1)", r"\1\\mbox{}", text.translate(_ESCAPES))  # two alike would make one sign
    return re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda match: f"$^{{{match[0].translate(_RAISED)}}}$", text)


def write(blocks: list[Block]) -> bytes:
    body = "\n\n".join(map(_block, blocks))
    # pdfLaTeX stops at a letter that it does not know, so that shows as its number.
    letters = "".join(
        rf"  \ifcsname u8:\detokenize{{{letter}}}\endcsname\else\DeclareUnicodeCharacter{{{ord(letter):04X}}}"
        f"{{[U+{ord(letter):04X}]}}\\fi\n"
        for letter in sorted(set(re.findall(r"[^\x00-\x7f“”’–…]", body)))
    )
    return f"{_PREAMBLE.replace('LETTERS', letters)}\n{body}\n\n\\end{{document}}\n".encode()


def _text(runs: list[Run]) -> str:
    parts = []
    for run in runs:
        text = escaped(run.text)
        for style in sorted(run.styles):
            text = rf"\{_COMMANDS[style]}{{{text}}}"
        parts.append(text)
    return "".join(parts)


def _block(block: Block) -> str:
    if isinstance(block, Text):
        return _ROLES.get(block.role, "%s") % _text(block.runs)
    if isinstance(block, Figure):
        size = r"width=0.9\linewidth, height=0.8\textheight, keepaspectratio"
        figure = rf"\captionof{{figure}}{{{escaped(block.title)}}}\includegraphics[{size}]{{{block.kind}.pdf}}"
        present = rf"\begin{{minipage}}{{\linewidth}}{figure}\end{{minipage}}"
        absent = rf"\fbox{{\small {escaped(block.title)}: save {block.kind}.pdf beside this file}}"
        return rf"\IfFileExists{{{block.kind}.pdf}}{{{present}}}{{{absent}}}"
    return _table(block)


def _row(cells: list[Cell]) -> str:
    spanning = r"\multicolumn{%d}{%s}{%s}"
    texts = [
        spanning % (cell.span, "l" if cell.is_text else "c", _text(cell.runs)) if cell.span > 1 else _text(cell.runs)
        for cell in cells
    ]
    return " & ".join(texts) + r" \tabularnewline"


def _table(table: Table) -> str:
    fullest = max(table.body + table.head, key=len)
    columns = [
        rf">{{\ragged{'right' if cell.is_text else 'left'}}}p{{\dimexpr{share:.3f}\linewidth-2.1\tabcolsep}}"
        for cell, share in zip(fullest, table.shares, strict=True)
    ]
    head = [r"\toprule", *map(_row, table.head), *[r"\midrule"] * bool(table.head)]
    lines = [
        rf"{{\small\begin{{longtable}}{{{' '.join(columns)}}}",
        rf"\caption{{{escaped(table.title)}}} \tabularnewline",
        *head,
        r"\endfirsthead",
        *head,
        r"\endhead",
        *map(_row, table.body),
        r"\bottomrule",
        r"\end{longtable}}",
    ]
    return "\n".join(lines)
