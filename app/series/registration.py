"""Hypotheses frozen before there are data, and how a later analysis differs from them."""

from contextlib import suppress
from typing import Literal

import numpy as np

from oddsmith.app import priors
from oddsmith.app.kinds import Linear, TTest
from oddsmith.app.result import Registration, Result
from oddsmith.app.series.results import Registered
from oddsmith.app.spec import Spec
from oddsmith.engine import VERSION
from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.evidence.comparison import FAIL_SAFE_KEY, prior_probabilities
from oddsmith.engine.hypotheses.names import Vocabulary
from oddsmith.engine.hypotheses.reading import Reading, read
from oddsmith.engine.models import design, samples
from oddsmith.engine.models.model import read_for
from oddsmith.engine.models.single import SingleModel
from oddsmith.engine.models.summary import Factor, Summary, check_size

_UNSET = "none or the default"
_LABELS = {
    "kind": "analysis",
    "paired_with": "second measures",
    "levels": "compared groups",
    "fail_safe": "entry added in case all are wrong",
    "steps": "preparation",
    "anova": "ANOVA's scales",
}


def _single(spec: Spec) -> SingleModel:
    """With a likelihood that is never used."""
    return SingleModel(samples.from_t(0, [2]).likelihood, priors.build(priors.chosen(spec.model.kind, spec.prior)), 0)


def vocabulary(spec: Spec) -> Vocabulary:
    """The names that the data will give."""
    model, levels = spec.model, spec.freeze.levels if spec.freeze else {}
    if isinstance(model, TTest) and model.factor and not model.levels:
        raise InputError(f"Name the first and the second group of “{model.factor}”, which decide the effect's sign.")
    if not isinstance(model, Linear):
        return _single(spec).vocabulary
    for name in model.factors:
        if not 2 <= len(set(own := levels.get(name, []))) == len(own):
            raise InputError(f"List the groups that “{name}” will have: at least two, and each once.")
    factors, nothing = [Factor(name, levels[name]) for name in model.factors], np.empty(0)
    check_size(len(model.outcomes), factors, len(model.covariates))
    return design.vocabulary(
        Summary(model.outcomes, factors, model.covariates, nothing, nothing, nothing), model.separate_slopes
    )


def freeze(spec: Spec) -> Result:
    names = vocabulary(spec)
    reading = read_for(_single(spec), spec.hypotheses) if spec.is_single else read(spec.hypotheses, names)
    if not (texts := {hypothesis.name: hypothesis.text for hypothesis in reading.hypotheses}):
        raise InputError("Type the hypotheses that you want to register.")
    prior_probabilities([*texts, FAIL_SAFE_KEY], spec.prior_weights)
    return Result(n=0, credible_level=spec.credible_level, frozen=texts, seconds=0.0, version=VERSION)


def settings(spec: Spec, levels: dict[str, list[str]]) -> dict[str, str]:
    """All that a registration fixes beside the hypotheses, in words. What is off or empty is left out."""
    model = spec.model.model_dump(exclude_defaults=True)
    found: dict[str, object] = {**model, "kind": model["kind"].replace("_", " ").replace("linear", "linear model")}
    for role in found.keys() & {
        "factors",
        "covariates",
        "controls",
        "variables",
        *["outcomes"] * (not model.get("paired_with")),
    }:
        found[role] = sorted(model[role])
    found |= {f"groups of {name}": sorted(own) for name, own in levels.items()}
    if spec.is_single:
        found["prior"] = priors.name(priors.build(priors.chosen(spec.model.kind, spec.prior)), digits=8)
    elif isinstance(spec.model, Linear):
        found["method"] = spec.method
    found |= spec.model_dump(include={"fraction", "prior_width", "credible_level", "fail_safe"}, exclude_defaults=True)
    found["steps"] = "; ".join(spec.texts)
    found["anova"] = spec.anova and [f"{name} {scale:g}" for name, scale in spec.anova]
    found["prior_weights"] = sorted(f"{name} {weight:g}" for name, weight in spec.prior_weights.items() if weight != 1)
    return {
        _LABELS.get(name, name.replace("_", " ") if " " not in name else name): _words(value)
        for name, value in found.items()
        if value
    }


def _words(value: object) -> str:
    return "yes" if value is True else ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def compare(earlier: Registration, spec: Spec, result: Result, names: Vocabulary, reading: Reading) -> Registered:
    frozen = earlier.record.spec
    assert frozen.freeze and earlier.record.result.frozen
    levels = {factor.name: factor.levels for factor in result.design.factors} if result.design else {}
    before, now = settings(frozen, frozen.freeze.levels), settings(spec, levels)
    changes = [
        f"{name[0].upper()}{name[1:]}: {now.get(name, _UNSET)}. Registered: {before.get(name, _UNSET)}."
        for name in before | now
        if before.get(name) != now.get(name)
    ]
    texts, regions = earlier.record.result.frozen, {}
    with suppress(InputError):  # the columns have changed, and with them what any hypothesis means
        regions = {each.name: each.region.key for each in read(frozen.hypotheses, names).hypotheses}
    keys = {each.name: each.region.key for each in reading.hypotheses}
    lost = [name for name in texts if regions.get(name) not in keys.values()]
    marks: dict[str, Literal["registered", "changed", "added"]] = {
        name: "registered" if key in regions.values() else "changed" if name in lost else "added"
        for name, key in keys.items()
    }
    changes += [
        f"{name} was {'changed from' if marks.get(name) == 'changed' else 'dropped. It was'} “{texts[name]}”."
        for name in lost
    ]
    if added := [name for name, mark in marks.items() if mark == "added"]:
        changes.append(f"{listed(added)} {'were' if added[1:] else 'was'} added.")
    return Registered(
        earlier.id, earlier.date.isoformat(timespec="seconds") + "Z", earlier.data_came_first, marks, changes
    )
