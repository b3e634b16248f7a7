"""A model and hypotheses in, every number of a result out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.evidence import comparison
from oddsmith.engine.evidence.comparison import FAIL_SAFE_KEY, FAIL_SAFE_NAMES, Evidence, FailSafe
from oddsmith.engine.evidence.estimation import ConstraintResult, ContrastEstimate, Estimate, Estimation, contrasts
from oddsmith.engine.evidence.exploration import Exploration, explore
from oddsmith.engine.hypotheses.centre import Centre, centre
from oddsmith.engine.hypotheses.forms import as_rows
from oddsmith.engine.hypotheses.reading import Reading
from oddsmith.engine.models.model import Model
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.probability.masses import LARGEST_ERROR, LONE_TARGET, TARGET
from oddsmith.engine.probability.region import Region


@dataclass(frozen=True)
class Options:
    """`rest` is the name and text of what no hypothesis covers. `explore` applies where there are no hypotheses."""

    prior_weights: Mapping[str, float] = field(default_factory=dict)
    fail_safe: FailSafe = "complement"
    prior_width: float = 1.0
    credible_level: float = 0.95
    estimate_under: str | None = None
    rest: tuple[str, str] = FAIL_SAFE_NAMES["complement"], "anything that no hypothesis covers"
    explore: bool = True


@dataclass(frozen=True)
class HypothesisResult:
    """Logs are natural logs. Errors are standard errors of those logs, so 0.001 is 0.1% of the Bayes factor."""

    name: str
    text: str
    log_fit: float
    log_complexity: float
    log_bf_u: float
    log_bf_error: float
    log_bf_c: float | None
    log_bf_c_error: float | None
    prior_probability: float
    probability: float
    constraints: list[ConstraintResult]


@dataclass(frozen=True)
class Pair:
    """The Bayes factor for `first` against `second`."""

    first: str
    second: str
    log_bf: float
    log_bf_error: float


@dataclass(frozen=True)
class Constrained:
    """Estimates given that one hypothesis is true."""

    hypothesis: str
    parameters: list[Estimate]
    contrasts: list[Estimate]


@dataclass(frozen=True)
class Findings:
    """`prior_centre` gives each contrast's value there, where the centre is not on every boundary."""

    n: int
    parameters: list[Estimate]
    contrasts: list[ContrastEstimate]
    hypotheses: list[HypothesisResult]
    complement: HypothesisResult | None
    unconstrained: HypothesisResult | None
    pairs: list[Pair]
    constrained: Constrained | None
    exploration: Exploration | None
    averages: dict[str, list[str]]
    prior_centre: dict[str, float] | None
    precise: bool
    notes: list[str]


def prior_centre(model: Model, reading: Reading) -> Centre:
    """With no hypotheses there is nothing to centre on, and only the posterior is of use."""
    regions = [hypothesis.region for hypothesis in reading.hypotheses]
    return centre(regions or [Region.everything(len(model.vocabulary))])


def find(model: Model, reading: Reading, options: Options) -> Findings:
    names, middle = model.vocabulary.names, prior_centre(model, reading)
    prior, posterior = model.distributions(middle, options.prior_width)
    estimation = Estimation(posterior, names, options.credible_level)
    rows = compare(prior, posterior, reading, options, estimation.constraints(reading, prior))
    hypotheses, extra = rows[: len(reading.hypotheses)], {row.name: row for row in rows[len(reading.hypotheses) :]}
    complement = extra.get(options.rest[0])
    pairs = [
        Pair(a.name, b.name, a.log_bf_u - b.log_bf_u, math.hypot(a.log_bf_error, b.log_bf_error))
        for a, b in combinations([*hypotheses, *filter(None, [complement])], 2)
    ]
    exploration = explore(model, options.prior_width) if options.explore and not hypotheses else None
    errors = [pair.log_bf_error for pair in pairs] + [max(row.log_bf_error, row.log_bf_c_error or 0) for row in rows]
    worst = max(errors + [effect.log_bf_error for effect in (exploration.effects if exploration else [])], default=0)
    return Findings(
        n=model.n,
        parameters=estimation.parameters(),
        contrasts=estimation.contrasts(reading),
        hypotheses=hypotheses,
        complement=complement,
        unconstrained=extra.get(FAIL_SAFE_NAMES["unconstrained"]),
        pairs=pairs,
        constrained=_constrained(estimation, reading, options.estimate_under),
        exploration=exploration,
        averages={name: [names[index] for index in form.terms] for name, form in reading.averages.items()},
        prior_centre=None if middle.on_boundaries else _centre_values(middle, reading),
        precise=worst <= LARGEST_ERROR,
        notes=_notes(reading) + budget_notes(worst),
    )


def compare(
    prior: Distribution,
    posterior: Distribution,
    reading: Reading,
    options: Options,
    constraints: Mapping[str, ConstraintResult],
) -> list[HypothesisResult]:
    """The hypotheses, then "none of these" unless it is empty, then the unconstrained model if it is the fail-safe."""
    if not reading.hypotheses:
        return []
    entries: list[tuple[str | None, str, str, Evidence, list[ConstraintResult]]] = []
    target = TARGET if len(reading.hypotheses) > 1 else LONE_TARGET
    for each in reading.hypotheses:
        own = [constraints[constraint.text] for constraint in each.constraints if constraint.text in constraints]
        entries.append((each.name, each.name, each.text, comparison.weigh(prior, posterior, each.region, target), own))
    if rest := comparison.weigh_rest(prior, posterior, [each.region for each in reading.hypotheses]):
        key = FAIL_SAFE_KEY if options.fail_safe == "complement" else None
        entries.append((key, *options.rest, rest, []))
    if options.fail_safe == "unconstrained":
        entries.append((FAIL_SAFE_KEY, FAIL_SAFE_NAMES["unconstrained"], "any values", comparison.UNCONSTRAINED, []))
    keys = [key for key, *_ in entries if key]
    weights = {name: weight for name, weight in options.prior_weights.items() if name != FAIL_SAFE_KEY or name in keys}
    shares = dict(zip(keys, comparison.prior_probabilities(keys, weights), strict=True))
    priors = [shares[key] if key else 0.0 for key, *_ in entries]
    posteriors = comparison.posterior_probabilities(priors, [entry[3].against_unconstrained.log for entry in entries])
    return [
        HypothesisResult(
            name=name,
            text=text,
            log_fit=evidence.fit.log,
            log_complexity=evidence.complexity.log,
            log_bf_u=evidence.against_unconstrained.log,
            log_bf_error=evidence.against_unconstrained.error,
            log_bf_c=evidence.against_complement.log if evidence.against_complement else None,
            log_bf_c_error=evidence.against_complement.error if evidence.against_complement else None,
            prior_probability=before,
            probability=after,
            constraints=own,
        )
        for (_, name, text, evidence, own), before, after in zip(entries, priors, posteriors, strict=True)
    ]


def _constrained(estimation: Estimation, reading: Reading, name: str | None) -> Constrained | None:
    if name is None:
        return None
    regions = {hypothesis.name: hypothesis.region for hypothesis in reading.hypotheses}
    if name not in regions:
        raise InputError(f"Estimates are asked for under “{name}”, but the hypotheses are {listed(list(regions))}.")
    return Constrained(name, *estimation.under(regions[name], reading))


def _centre_values(middle: Centre, reading: Reading) -> dict[str, float]:
    found = contrasts(reading)
    rows, offsets = as_rows([contrast.form for contrast in found], len(middle.point))
    values = rows @ middle.point - offsets
    values[np.abs(values) < 1e-12 * max(abs(bound) for contrast in found for bound in contrast.bounds)] = 0
    fixed = np.abs(rows - rows @ middle.span.T @ middle.span).max(axis=1) < 1e-9
    return {each.name: value for each, value, own in zip(found, values.tolist(), fixed, strict=True) if own}


def _notes(reading: Reading) -> list[str]:
    alike: dict[object, list[str]] = {}
    for hypothesis in reading.hypotheses:
        alike.setdefault(hypothesis.region.key, []).append(hypothesis.name)
    return [
        f"{listed(names)} say the same thing, so they share their posterior probability."
        for names in alike.values()
        if len(names) > 1
    ]


def budget_notes(worst_error: float) -> list[str]:
    ended = f"The computing budget ended before every Bayes factor was within {LARGEST_ERROR:.1%}."
    return [f"{ended} The largest numerical error is {worst_error:.2%}."] if worst_error > LARGEST_ERROR else []
