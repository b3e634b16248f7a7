"""What a t test or correlation adds to the comparison rule: the familiar Bayes factors, and the rest in words."""

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from oddsmith.engine.errors import listed
from oddsmith.engine.evidence.comparison import FAIL_SAFE_NAMES, weigh
from oddsmith.engine.evidence.findings import prior_centre
from oddsmith.engine.hypotheses.reading import Reading
from oddsmith.engine.models.single import SingleModel
from oddsmith.engine.probability import line
from oddsmith.engine.probability.region import Region

_ZERO, _POSITIVE = (Region(np.ones((1, 1)), np.zeros(1), equalities) for equalities in (1, 0))


@dataclass(frozen=True)
class Direction:
    """Log Bayes factors of any effect (1), a positive one and a negative one against none (0), or each other."""

    log_bf_10: float
    log_bf_plus_0: float
    log_bf_minus_0: float
    log_bf_plus_minus: float
    log_bf_error: float
    prior_positive: float
    probability_positive: float


def direction(model: SingleModel, reading: Reading) -> Direction:
    prior, posterior = model.distributions(prior_centre(model, reading))
    null = weigh(prior, posterior, _ZERO).against_unconstrained
    before, after = prior.partition([_POSITIVE]), posterior.partition([_POSITIVE])
    plus, minus = after.inside / before.inside, after.outside / before.outside
    logs = -null.log, plus.log - null.log, minus.log - null.log, plus.log - minus.log
    error = null.error + plus.error + minus.error
    return Direction(*logs, error, math.exp(before.inside.log), math.exp(after.inside.log))


def rest(model: SingleModel, reading: Reading) -> tuple[str, str]:
    """The name and text of all that no hypothesis covers. Against a lone hypothesis it is the alternative."""
    regions, name = [hypothesis.region for hypothesis in reading.hypotheses], model.prior.parameter
    ends, texts = model.ends(regions), []
    for is_covered, run in groupby(enumerate(line.covered(ends, regions)), lambda cell: cell[1]):
        cells = [index for index, _ in run]
        lower, upper = (ends[at] if 0 < at < len(ends) - 1 else None for at in (cells[0], cells[-1] + 1))
        if is_covered:
            continue
        if lower is None and upper is None:
            texts.append(f"{name} ≠ {', '.join(dict.fromkeys(f'{line.bounds(each)[0]:g}' for each in regions))}")
        elif lower is None or upper is None:
            texts.append(f"{name} < {upper:g}" if lower is None else f"{name} > {lower:g}")
        else:
            texts.append(f"{lower:g} < {name} < {upper:g}")
    is_lone = len(regions) == 1 and reading.hypotheses[0].name != "Alternative"
    return "Alternative" if is_lone else FAIL_SAFE_NAMES["complement"], listed(texts, "or")
