"""The reply to an edit. A worker makes all of it, so that the web process only passes text on."""

from dataclasses import dataclass
from typing import Any

from oddsmith.app import pages
from oddsmith.app.forms.source import IncompleteError, Source
from oddsmith.app.preview import preview
from oddsmith.app.result import Prepared
from oddsmith.app.spec import Spec
from oddsmith.engine.errors import InputError


@dataclass(frozen=True)
class Reply:
    """`draft` is the stored form of the result, where there is one."""

    html: str
    draft: str | None = None


def update(source: Source, spec: Spec, prepared: Prepared, context: dict[str, Any]) -> Reply:
    shown = preview(spec, prepared)
    html = pages.text("live.html", source=source, preview=shown, problem=None, incomplete=False, **context)
    return Reply(html, shown.record.to_json() if shown.record else None)


def refusal(source: Source, error: InputError, context: dict[str, Any]) -> Reply:
    """Of a form whose model cannot be built."""
    problem: dict[str, Any] = {"problem": error.message, "incomplete": isinstance(error, IncompleteError)}
    return Reply(pages.text("live.html", source=source, preview=None, **(problem | context)))
