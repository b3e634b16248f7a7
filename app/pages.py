"""Renders templates."""

import hashlib
from pathlib import Path
from typing import Any

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from oddsmith.app import formatting, priors, verdict
from oddsmith.app.forms import menu, special
from oddsmith.app.kinds import AnovaScales
from oddsmith.app.plots import catalogue, densities, intervals, rows
from oddsmith.app.series import registration
from oddsmith.app.series.kinds import Planning
from oddsmith.engine import VERSION

ROOT = Path(__file__).parent.parent
_LOOK = sorted(path for folder in ("static", "templates", "app/plots") for path in (ROOT / folder).rglob("*.*"))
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
_templates.globals.update(
    version=VERSION,
    edition=EDITION,
    menu=menu,
    special=special,
    zip=zip,
    most_points=rows.MOST_POINTS,
    registered_settings=registration.settings,
    default_sizes=Planning.model_fields["sizes"].default,
    priors=priors,
    default_scales=AnovaScales(),
    Rounding=formatting.Rounding,
    verdict=verdict.verdict,
    log_bf_matrix=verdict.log_bf_matrix,
    digest=catalogue.digest,
    most_rows=intervals.MOST_ROWS,
    most_panels=densities.MOST_PANELS,
)


def compile_templates() -> None:
    for name in _templates.list_templates(["html"]):
        _templates.get_template(name)


def text(template: str, root: str = "", **context: Any) -> str:
    """`root` goes before every path of the app's own."""
    return _templates.get_template(template).render(root=root, **context)


def render(request: Request, template: str, status: int = 200, **context: Any) -> HTMLResponse:
    return HTMLResponse(text(template, request.app.root_path, request=request, **context), status)
