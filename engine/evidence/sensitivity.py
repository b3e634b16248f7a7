"""Does the prior matter? The same comparison under other methods, and under narrower and wider priors."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from oddsmith.engine.errors import listed
from oddsmith.engine.evidence.curves import Curve
from oddsmith.engine.evidence.findings import Options, compare
from oddsmith.engine.hypotheses.reading import Reading
from oddsmith.engine.models.model import Model
from oddsmith.engine.probability import cones

WIDTHS = (1 / 4, 1 / 8**0.5, 1 / 2, 1 / 2**0.5, 1.0, 2**0.5, 2.0, 8**0.5, 4.0)
_TIE = 0.005  # probabilities within this share of each other have no order worth reporting


@dataclass(frozen=True)
class Variant:
    """One prior's numbers, in the order of `Sensitivity.names`. `width` is relative to the analysis's own prior."""

    method: str
    width: float
    log_bf_u: list[float]
    log_bf_error: list[float]
    probabilities: list[float]
    best: str


@dataclass(frozen=True)
class Sensitivity:
    """For a t test or correlation the `methods` are named priors, and the leading Bayes factor has curves too."""

    names: list[str]
    prior_probabilities: list[float]
    methods: list[Variant]
    widths: list[Variant]
    best_changes: bool
    message: str
    by_scale: Curve | None = None
    by_location_and_scale: Curve | None = None


@cones.shared()
def sensitivity(
    models: Mapping[str, Model], method: str, reading: Reading, options: Options, noun: str = "method"
) -> Sensitivity:
    """`models` are the same data under each method, or other `noun`; `method` is the one that the analysis uses."""
    tables = {
        (name, width): compare(models[name], reading, replace(options, prior_width=options.prior_width * width))
        for name, width in dict.fromkeys([*((name, 1.0) for name in models), *((method, width) for width in WIDTHS)])
    }
    own = tables[method, 1.0]
    leader = max(range(len(own)), key=lambda index: own[index].probability)

    def variant(name: str, width: float) -> Variant:
        rows = tables[name, width]
        top = max(rows, key=lambda row: row.probability)
        best = rows[leader] if rows[leader].probability >= top.probability * (1 - _TIE) else top
        numbers = ([getattr(row, key) for row in rows] for key in ("log_bf_u", "log_bf_error", "probability"))
        return Variant(name, width, next(numbers), next(numbers), next(numbers), best.name)

    methods, widths = [variant(name, 1.0) for name in models], [variant(method, width) for width in WIDTHS]
    changes = _changes(own[leader].name, methods, widths, noun)
    if changes:
        message = f"Yes. “{own[leader].name}” is the most probable here, but {listed(changes)}."
    else:
        under = {1: "", 2: f"under both {noun}s and "}.get(len(methods), f"under all {len(methods)} {noun}s and ")
        message = f"“{own[leader].name}” stays the most probable {under}with a prior up to 4 times narrower or wider."
    return Sensitivity(
        [row.name for row in own], [row.prior_probability for row in own], methods, widths, bool(changes), message
    )


def _changes(leader: str, methods: list[Variant], widths: list[Variant], noun: str) -> list[str]:
    changes = [f"“{each.best}” is under the {each.method} {noun}" for each in methods if each.best != leader]
    middle = WIDTHS.index(1.0)
    for side, word in ((widths[middle::-1], "narrower"), (widths[middle:], "wider")):
        if first := next((each for each in side if each.best != leader), None):
            changes.append(f"“{first.best}” is with a prior {max(first.width, 1 / first.width):.2g} times {word}")
    return changes
