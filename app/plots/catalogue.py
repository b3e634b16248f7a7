"""The plots that a result has, and what each depends on."""

import hashlib
from dataclasses import dataclass
from typing import Any, Literal, get_args

from pydantic_core import to_json

from oddsmith.app.result import Record
from oddsmith.engine.evidence.supposing import Vary

Format = Literal["svg", "pdf", "png"]

OF_PRIOR_CHECK = ("sensitivity", "robustness", "map")
OF_ROWS = ("trajectory", "points", "residuals")
WHAT_IF: dict[str, Vary] = {f"what-if-{vary}": vary for vary in get_args(Vary)}
MOST_ROWS, MOST_PANELS, MOST_POINTS = 40, 24, 1500  # that a plot of intervals, of densities or of cases shows
TITLES = {
    "parameters": "Estimates with credible intervals",
    "contrasts": "Contrasts and their bounds",
    "densities": "Posterior distributions",
    "probabilities": "Posterior and prior probabilities",
    "sensitivity": "Bayes factors by the prior's width",
    "prior": "The prior",
    "posterior": "Prior and posterior",
    "robustness": "Bayes factor by the prior's scale",
    "map": "Bayes factor by the prior's location and scale",
    "trajectory": "Bayes factor as the rows come in",
    "points": "Estimates with raw points",
    "residuals": "Residuals",
    "forest": "Each study's estimate",
    "cumulative": "Bayes factor after each study",
    "chances": "Chance of the wanted evidence",
    "outlooks": "Bayes factors to expect",
    **{kind: f"Bayes factors by {'sample size' if vary == 'n' else vary}" for kind, vary in WHAT_IF.items()},
}


@dataclass(frozen=True)
class Look:
    """A `narrow` plot is laid out for a phone, where a wide one's text would be too small."""

    form: Format = "svg"
    narrow: bool = False


def main_plot(record: Record) -> str | None:
    return next((kind for kind in available(record) if kind != "prior"), None)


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
    return kinds + (["probabilities", *of_hypotheses] if result.hypotheses else []) + list(WHAT_IF) * result.has_what_if


def spikes(record: Record) -> list[tuple[str, float, float]]:
    """The name, place and prior probability of each hypothesis that is a point."""
    points = record.result.test.points if record.result.test else {}
    return [(row.name, points[row.name], row.prior_probability) for row in record.result.rows if row.name in points]


def digest(kind: str, record: Record) -> str:
    """Changes only when the plot does, so that a new hypothesis does not redraw the means."""
    spec, result = record.spec.untitled, record.result
    inputs: object
    if kind in (*OF_PRIOR_CHECK, *WHAT_IF, *OF_ROWS):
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
        inputs = spec.model.kind, spec.prior, spikes(record)
    elif kind == "posterior":
        inputs = spec.prior, result.test and result.test.sample, result.credible_level, spikes(record)
    else:
        inputs = result.contrasts if kind == "contrasts" else (result.parameters, result.design), result.credible_level
    return hashlib.sha256(to_json(inputs)).hexdigest()[:32]


def draw(kind: str, record: Record, computed: Any = None, look: Look | None = None) -> bytes:
    """`computed` is the prior check, the trajectory or the table, for the plots of those."""
    from oddsmith.app.plots import drawing  # matplotlib is slow to load, and only workers draw

    return drawing.draw(kind, record, computed, look or Look())
