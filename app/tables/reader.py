"""Reads an upload of any format, which its first bytes tell."""

import math
from dataclasses import replace

import charset_normalizer

from oddsmith.app.tables.delimited import read_text
from oddsmith.app.tables.labelled import read_labelled
from oddsmith.app.tables.preparation import Reading
from oddsmith.app.tables.table import Table, check_bytes
from oddsmith.app.tables.workbooks import read_workbook
from oddsmith.engine.errors import InputError

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_STATA = (b"<stata_dta>", *(bytes([version, order, 1, 0]) for version in range(104, 116) for order in (1, 2)))
_UNSUPPORTED = "This file cannot be read. Save it as CSV, Excel, OpenDocument, SPSS (.sav) or Stata (.dta)."


def read_table(content: bytes, reading: Reading | None = None) -> Table:
    reading = reading or Reading()
    check_bytes(len(content))
    if content.startswith(_WORKBOOKS):
        return read_workbook(content, reading)
    if content.startswith((b"$FL2", b"$FL3", *_STATA)):
        return read_labelled(content, reading, is_stata=content.startswith(_STATA))
    # Almost any bytes are valid cp1252, and the library's ranking can prefer it for UTF-8 with a few symbols.
    encodings = [reading.encoding] if reading.encoding else ["utf_8", "utf_16", "cp1252"]
    readings = charset_normalizer.from_bytes(content, cp_isolation=list(encodings), threshold=math.inf)
    decoded = min(readings, key=lambda each: each.encoding == "cp1252", default=None)
    if decoded is None and reading.encoding:
        raise InputError(f"The file is not in the encoding {reading.encoding}.")
    if decoded is None or content.startswith((b"%PDF", b"\x1f\x8b")) or "\x00" in str(decoded):
        raise InputError(_UNSUPPORTED)
    table = read_text(str(decoded).removeprefix("\ufeff"), reading)
    return replace(table, decided=table.decided.model_copy(update={"encoding": decoded.encoding.replace("_", "-")}))
