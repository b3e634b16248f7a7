"""Renders templates."""

import hashlib
import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from oddsmith.app import formatting, gallery, glossary, priors, verdict
from oddsmith.app.forms import menu, special
from oddsmith.app.kinds import AnovaScales
from oddsmith.app.plots import catalogue
from oddsmith.app.reports import references
from oddsmith.app.series import registration
from oddsmith.app.series.kinds import Planning
from oddsmith.app.spec import methods_for
from oddsmith.engine import VERSION
from oddsmith.engine.hypotheses.grammar import definitions

ROOT = Path(__file__).parent.parent
_LOOK = sorted(
    path for folder in ("static", "templates", "app/plots", "app/reports") for path in (ROOT / folder).rglob("*.*")
)
# Changes with anything that decides how a result looks, and so outdates what browsers and the store have kept.
EDITION = hashlib.sha256(
    b"".join([VERSION.encode(), *(path.read_bytes() for path in _LOOK if path.suffix != ".pyc")])
).hexdigest()[:10]

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ROOT / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update({function.__name__: function for function in formatting.FILTERS})
_templates.filters["without_ids"] = lambda html: Markup(re.sub(r' id="[\w-]+"', "", html))  # to show a part twice
_templates.globals.update(
    version=VERSION,
    edition=EDITION,
    menu=menu,
    gallery=gallery,
    terms=glossary.TERMS,
    Citations=references.Citations,
    methods=references.methods,
    plots=catalogue,
    methods_for=methods_for,
    in_document=False,
    definitions=definitions,
    special=special,
    zip=zip,
    registered_settings=registration.settings,
    default_sizes=Planning.model_fields["sizes"].default,
    priors=priors,
    default_scales=AnovaScales(),
    Rounding=formatting.Rounding,
    verdict=verdict.verdict,
    log_bf_matrix=verdict.log_bf_matrix,
)


def compile_templates() -> None:
    for name in _templates.list_templates(["html"]):
        _templates.get_template(name)


def text(template: str, root: str = "", **context: Any) -> str:
    """`root` goes before every path of the app's own."""
    return _templates.get_template(template).render(root=root, **context)
