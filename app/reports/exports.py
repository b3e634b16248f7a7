"""A result as a file, for the page, the API and the command line alike."""

from typing import Literal

from pydantic_core import to_json

from oddsmith.app import pages
from oddsmith.app.plots import catalogue
from oddsmith.app.plots.catalogue import Look
from oddsmith.app.reports import bundle, document, latex, numbers
from oddsmith.app.result import Record
from oddsmith.engine.evidence.sensitivity import Sensitivity

Format = Literal["docx", "tex", "csv", "json", "zip"]


def wants_check(form: Format, record: Record) -> bool:
    return form in ("docx", "tex") and record.has_prior_check


def export(form: Format, whole: Record, part: int, check: Sensitivity | None) -> bytes:
    """Of several tests, a document sums up all, and has the tables and figures of one `part`."""
    if form == "csv":
        return numbers.write(whole)
    if form == "json":
        return to_json({"spec": whole.spec.model_dump(exclude={"dataset", "based_on"}), "result": whole.result})
    if form == "zip":
        return bundle.pack(whole, part)
    record = whole.part(part)
    blocks = document.blocks(pages.text("report/document.html", whole=whole, record=record, part=part, check=check))
    if form == "tex":
        return latex.write(blocks)
    from oddsmith.app.reports import word  # slow to load

    return word.write(blocks, whole.label, lambda kind: catalogue.draw(kind, record, check, Look("png")))
