"""A model and hypotheses in, every number of a result out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.evidence import comparison
from oddsmith.engine.evidence.comparison import FAIL_SAFE_KEY, FAIL_SAFE_NAMES, Evidence, FailSafe, Weighed
from oddsmith.engine.evidence.estimation import ConstraintResult, ContrastEstimate, Estimate, Estimation, contrasts
from oddsmith.engine.evidence.exploration import Exploration, explore
from oddsmith.engine.hypotheses.centre import Centre, centre
from oddsmith.engine.hypotheses.forms import as_rows
from oddsmith.engine.hypotheses.names import Vocabulary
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


@dataclass(frozen=True, kw_only=True)
class Findings:
    """`prior_centre` gives each contrast's value there, where the centre is not on every boundary."""

    n: int
    parameters: list[Estimate] = field(default_factory=list)
    contrasts: list[ContrastEstimate] = field(default_factory=list)
    hypotheses: list[HypothesisResult] = field(default_factory=list)
    complement: HypothesisResult | None = None
    unconstrained: HypothesisResult | None = None
    pairs: list[Pair] = field(default_factory=list)
    constrained: Constrained | None = None
    exploration: Exploration | None = None
    averages: dict[str, list[str]] = field(default_factory=dict)
    prior_centre: dict[str, float] | None = None
    precise: bool = True
    notes: list[str] = field(default_factory=list)


def prior_centre(model: Model, reading: Reading) -> Centre:
    """With no hypotheses there is nothing to centre on, and only the posterior is of use."""
    regions = [hypothesis.region for hypothesis in reading.hypotheses]
    return centre(regions or [Region.everything(len(model.vocabulary))])


def find(model: Model, reading: Reading, options: Options) -> Findings:
    names, middle = model.vocabulary.names, prior_centre(model, reading)
    prior, posterior = model.distributions(middle, options.prior_width)
    estimation = Estimation(posterior, names, options.credible_level)
    known = estimation.constraints(reading, prior)
    constraints = {
        each.name: [known[own.text] for own in each.constraints if own.text in known] for each in reading.hypotheses
    }
    rows = tabulate(weigh_all(prior, posterior, reading), reading, options, constraints)
    exploration = explore(model, options.prior_width) if options.explore and not rows else None
    found = from_rows(
        model.n, rows, options, [effect.log_bf_error for effect in exploration.effects] if exploration else []
    )
    return replace(
        found,
        parameters=estimation.parameters(),
        contrasts=estimation.contrasts(reading),
        constrained=_constrained(estimation, reading, options.estimate_under),
        exploration=exploration,
        averages=averages(model.vocabulary, reading),
        prior_centre=None if middle.on_boundaries else _centre_values(middle, reading),
        notes=_notes(reading) + found.notes,
    )


def from_rows(n: int, rows: list[HypothesisResult], options: Options, other_errors: Sequence[float] = ()) -> Findings:
    """The findings that follow from the table alone."""
    named = {row.name: row for row in rows}
    complement, unconstrained = (named.pop(name, None) for name in (options.rest[0], FAIL_SAFE_NAMES["unconstrained"]))
    pairs = [
        Pair(a.name, b.name, a.log_bf_u - b.log_bf_u, math.hypot(a.log_bf_error, b.log_bf_error))
        for a, b in combinations([*named.values(), *filter(None, [complement])], 2)
    ]
    errors = [pair.log_bf_error for pair in pairs] + [max(row.log_bf_error, row.log_bf_c_error or 0) for row in rows]
    notes = budget_notes(max([0, *errors, *other_errors]))
    return Findings(
        n=n,
        hypotheses=list(named.values()),
        complement=complement,
        unconstrained=unconstrained,
        pairs=pairs,
        precise=not notes,
        notes=notes,
    )


def averages(vocabulary: Vocabulary, reading: Reading) -> dict[str, list[str]]:
    """The typed names that stand for a mean, with the parameters in it."""
    return {
        name: [vocabulary.names[index] for index in form.terms]
        for name, form in reading.averages.items()
        if not form.constant
    }


def compare(model: Model, reading: Reading, options: Options) -> list[HypothesisResult]:
    """The table alone."""
    distributions = model.distributions(prior_centre(model, reading), options.prior_width)
    return tabulate(weigh_all(*distributions, reading), reading, options, {})


def weigh_all(prior: Distribution, posterior: Distribution, reading: Reading, share: float = 1.0) -> Weighed:
    """`share` is the part of the allowed error that this may use."""
    target = share * (TARGET if len(reading.hypotheses) > 1 else LONE_TARGET)
    own = {each.name: comparison.weigh(prior, posterior, each.region, target) for each in reading.hypotheses}
    return Weighed(
        own, comparison.weigh_rest(prior, posterior, [each.region for each in reading.hypotheses], share * TARGET)
    )


def tabulate(
    weighed: Weighed, reading: Reading, options: Options, constraints: Mapping[str, list[ConstraintResult]]
) -> list[HypothesisResult]:
    """The hypotheses, then "none of these" unless it is empty, then the unconstrained model if it is the fail-safe."""
    if not reading.hypotheses:
        return []
    entries: list[tuple[str | None, str, str, Evidence]] = [
        (each.name, each.name, each.text, weighed.hypotheses[each.name]) for each in reading.hypotheses
    ]
    if weighed.rest:
        entries.append((FAIL_SAFE_KEY if options.fail_safe == "complement" else None, *options.rest, weighed.rest))
    if options.fail_safe == "unconstrained":
        entries.append((FAIL_SAFE_KEY, FAIL_SAFE_NAMES["unconstrained"], "any values", comparison.UNCONSTRAINED))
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
            constraints=constraints.get(name, []),
        )
        for (_, name, text, evidence), before, after in zip(entries, priors, posteriors, strict=True)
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
