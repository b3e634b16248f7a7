"""The plots that a result has, and what each depends on."""

import hashlib
from collections.abc import Callable

from matplotlib.figure import Figure

from oddsmith.app.plots import densities, evidence, intervals, style
from oddsmith.app.result import Record
from oddsmith.engine.evidence.sensitivity import Sensitivity


def available(record: Record) -> list[str]:
    result = record.result
    of_hypotheses = ["probabilities", "sensitivity"] if result.hypotheses else []
    return ["parameters", "densities", *(["contrasts"] if result.contrasts else []), *of_hypotheses]


def digest(kind: str, record: Record) -> str:
    """Changes only when the plot does, so that a new hypothesis does not redraw the means."""
    result = record.result
    if kind == "sensitivity":
        summary = record.summary and [
            getattr(record.summary, name).tobytes() for name in ("counts", "means", "scatters")
        ]
        inputs: object = record.spec, summary, result.design
    elif kind == "probabilities":
        inputs = [(row.name, row.text, row.prior_probability, row.probability) for row in result.rows]
    else:
        inputs = result.contrasts if kind == "contrasts" else (result.parameters, result.design), result.credible_level
    return hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]


def draw(kind: str, record: Record, check: Sensitivity | None = None) -> bytes:
    makers: dict[str, Callable[[], Figure]] = {
        "parameters": lambda: intervals.parameters(record.result),
        "contrasts": lambda: intervals.contrasts(record.result),
        "densities": lambda: densities.densities(record),
        "probabilities": lambda: evidence.probabilities(record.result),
    }
    return style.svg(makers[kind] if check is None else lambda: evidence.sensitivity(check))
