"""A zip from which anyone can compute a result again, here or in R."""

import io
import json
import re
import zipfile
from pathlib import PurePosixPath

from pydantic_core import to_json

from oddsmith.app import pages, statistics
from oddsmith.app.reports import crosscheck, numbers
from oddsmith.app.result import Record
from oddsmith.app.series import supposing
from oddsmith.app.spec import Spec, parse_spec
from oddsmith.engine.errors import InputError

_LARGEST_SPEC = 20_000_000
_MOST_LOOK_ALIKE = 20_000  # rows. More would be nearly all of the zip, and have a download of their own


def pack(record: Record, part: int, rows: tuple[str, bytes] | None = None) -> bytes:
    """`rows` are an upload's name and content, which only its owner can give."""
    files = {
        "spec.json": to_json(statistics.portable(record), indent=1),
        "result.json": to_json(record.result, indent=1),
        "result.csv": numbers.write(record),
    }
    if script := crosscheck.script(own := record.part(part)):
        files["cross-check.R"] = script.encode()
    needs_rows = crosscheck.LOOK_ALIKE in (script or "")
    if needs_rows and own.result.n <= _MOST_LOOK_ALIKE:
        files[crosscheck.LOOK_ALIKE] = supposing.look_alike(own, None).encode()
    data = None
    if rows:
        suffix = PurePosixPath(rows[0]).suffix
        files[data := "data" + (suffix if re.fullmatch(r"\.[a-zA-Z]{3,4}", suffix) else ".txt")] = rows[1]
    readme = pages.text("report/readme.txt", record=record, files=list(files), data=data, needs_rows=needs_rows)
    files["README.txt"] = readme.encode()
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content, zipfile.ZIP_DEFLATED, 1 if name == data else 6)
    return file.getvalue()


def may_be(content: bytes) -> bool:
    """A zip lists its names unpacked, so most workbooks can be told from a bundle without opening them."""
    return content.startswith(b"PK") and b"spec.json" in content


def unpack(content: bytes) -> Spec | None:
    """None where it is no bundle. Its result is not read, so that no link shows numbers that were not computed."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        # Once unzipped and zipped again, it lies in a folder.
        [name] = [name for name in archive.namelist() if PurePosixPath(name).name == "spec.json"]
    except Exception:
        return None
    try:
        given = json.loads(archive.open(name).read(_LARGEST_SPEC))
    except Exception:
        raise InputError("The spec.json in this zip is damaged or too large.") from None
    return parse_spec(given).model_copy(update={"dataset": None, "based_on": None})
