"""What one cell's text means: nothing, or a number written with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

from oddsmith.engine.hypotheses.grammar import MINUS

Mark = Literal[".", ","]
MARKS: tuple[Mark, ...] = (".", ",")

BLANKS = frozenset({"", ".", "-", "#N/A", "#DIV/0!", "#NULL!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NV"})
_MISSING_WORDS = frozenset({"na", "n/a", "nan", "null", "<na>", "n.a."})
_DASHES = str.maketrans(dict.fromkeys(MINUS, "-"))
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\u2060\ufeff\ufffe\uffff]")
_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([ '’{other}]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?", re.ASCII
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {mark: str.maketrans({mark: "."} | dict.fromkeys(" '’" + other)) for mark, other in (".,", ",.")}


def clean(text: str) -> str:
    """Without stray spaces and invisible characters, and with accents stored one way."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def is_missing(text: str) -> bool:
    """Whether a clean cell of a number column says that it has no value."""
    return text.translate(_DASHES) in BLANKS or text.casefold() in _MISSING_WORDS


def is_rule(text: str) -> bool:
    """Whether a clean cell only draws a line, or fences the table in."""
    return bool(re.fullmatch("-+|[=_`~*]{3,}", text.translate(_DASHES)))


def number(text: str, mark: Mark) -> float | None:
    text = text.translate(_DASHES)
    if not _NUMBERS[mark].fullmatch(text):
        return None
    value = float(text.translate(_PLAIN[mark]))
    return value if math.isfinite(value) else None


def is_number(text: str) -> bool:
    return number(text, ".") is not None or number(text, ",") is not None


def proven_marks(texts: Iterable[str]) -> set[Mark]:
    """The decimal marks without which some of these cells would be no number. 1,250 proves neither."""
    marks: set[Mark] = set()
    for text in texts:
        point, comma = number(text, "."), number(text, ",")
        if (point is None) != (comma is None):
            marks.add("." if comma is None else ",")
    return marks
