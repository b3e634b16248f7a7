"""The plots that a result has, and what each depends on."""

import hashlib
from collections.abc import Callable
from typing import Any, get_args

from matplotlib.figure import Figure
from pydantic_core import to_json

from oddsmith.app.plots import curves, densities, evidence, intervals, priors, rows, series, style
from oddsmith.app.result import Record
from oddsmith.app.series.supposing import what_if
from oddsmith.engine.evidence.supposing import Vary

OF_PRIOR_CHECK = ("sensitivity", "robustness", "map")
OF_ROWS = ("trajectory", "points", "residuals")
_WHAT_IF: dict[str, Vary] = {f"what-if-{vary}": vary for vary in get_args(Vary)}


def available(record: Record, with_rows: bool = False) -> list[str]:
    result = record.result
    if result.plan or result.frozen:
        return ["chances", "outlooks"] if result.plan else []
    if result.studies:
        return ["forest", "cumulative", "probabilities"]
    if result.test:
        kinds = ["prior", "posterior"]
        of_hypotheses = ["robustness", *["map"] * (result.test.sample.statistic == "t"), *["trajectory"] * with_rows]
    else:
        kinds, of_hypotheses = (
            ["parameters", "densities", *["contrasts"] * bool(result.contrasts)],
            ["sensitivity"] * record.has_prior_check,
        )
        kinds += ["points", "residuals"] * (with_rows and result.design is not None)
    return (
        kinds + (["probabilities", *of_hypotheses] if result.hypotheses else []) + list(_WHAT_IF) * result.has_what_if
    )


def digest(kind: str, record: Record) -> str:
    """Changes only when the plot does, so that a new hypothesis does not redraw the means."""
    spec, result = record.spec, record.result
    inputs: object
    if kind in (*OF_PRIOR_CHECK, *_WHAT_IF, *OF_ROWS):
        summary = record.summary and [
            getattr(record.summary, name).tolist() for name in ("counts", "means", "scatters")
        ]
        inputs = (
            spec,
            summary,
            record.summary and record.summary.factors,
            result.design,
            result.test and result.test.sample,
            record.fitted,
        )
    elif kind in ("forest", "cumulative", "chances", "outlooks"):
        inputs = spec, result.studies, result.plan
    elif kind == "probabilities":
        inputs = [(row.name, row.text, row.prior_probability, row.probability) for row in result.rows]
    elif kind == "prior":
        inputs = spec.model.kind, spec.prior, priors.spikes(record)
    elif kind == "posterior":
        inputs = spec.prior, result.test and result.test.sample, result.credible_level, priors.spikes(record)
    else:
        inputs = result.contrasts if kind == "contrasts" else (result.parameters, result.design), result.credible_level
    return hashlib.sha256(to_json(inputs)).hexdigest()[:32]


def draw(kind: str, record: Record, computed: Any = None) -> bytes:
    """`computed` is the prior check, the trajectory or the table, for the plots of those."""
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
        **dict.fromkeys(_WHAT_IF, lambda: series.what_if(what_if(record, _WHAT_IF[kind]))),
    }
    return style.svg(makers[kind])
