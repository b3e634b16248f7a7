"""Which function draws each plot of the catalogue."""

from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure

from oddsmith.app.plots import curves, densities, evidence, intervals, priors, rows, series, style
from oddsmith.app.plots.catalogue import WHAT_IF, Look
from oddsmith.app.result import Record
from oddsmith.app.series.supposing import what_if


def draw(kind: str, record: Record, computed: Any, look: Look) -> bytes:
    makers: dict[str, Callable[[], Figure]] = {
        "parameters": lambda: intervals.parameters(record.result),
        "contrasts": lambda: intervals.contrasts(record.result),
        "densities": lambda: densities.densities(record),
        "probabilities": lambda: evidence.probabilities(record.result),
        "sensitivity": lambda: evidence.sensitivity(computed),
        "prior": lambda: priors.prior(record),
        "posterior": lambda: priors.posterior(record),
        "robustness": lambda: curves.robustness(record, computed.by_scale),
        "map": lambda: curves.chart(record, computed.by_location_and_scale),
        "trajectory": lambda: curves.trajectory(computed),
        "points": lambda: rows.points(record, computed),
        "residuals": lambda: rows.residuals(record, computed),
        "forest": lambda: series.forest(record.result),
        "cumulative": lambda: series.cumulative(record.result),
        "chances": lambda: series.chances(record),
        "outlooks": lambda: series.outlooks(record),
        **dict.fromkeys(WHAT_IF, lambda: series.what_if(what_if(record, WHAT_IF[kind]))),
    }
    return style.rendered(makers[kind], look)
