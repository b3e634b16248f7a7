"""What the workspace shows while one types: names to click, presets, and a result or the mistake in the text."""

import time
from dataclasses import dataclass, replace

from oddsmith.app.analysis import HeadStart, analyse
from oddsmith.app.building import build_model, samples
from oddsmith.app.result import Prepared, Record
from oddsmith.app.series import planning, registration, studies
from oddsmith.app.series.kinds import Planning, Studies
from oddsmith.app.spec import Spec
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.comparison import FAIL_SAFE_KEY
from oddsmith.engine.evidence.findings import averages
from oddsmith.engine.hypotheses.names import Vocabulary, split
from oddsmith.engine.hypotheses.reading import read
from oddsmith.engine.models.estimates import EstimatesModel
from oddsmith.engine.models.linear import LinearModel
from oddsmith.engine.models.model import Model
from oddsmith.engine.models.samples import Sample


@dataclass(frozen=True)
class Chip:
    name: str
    n: int | None = None
    label: str = ""
    value: float | None = None


@dataclass(frozen=True)
class Preview:
    """`understood` has each hypothesis's constraints. A plan has no `record`, since it runs only when asked."""

    chips: list[Chip]
    presets: dict[str, str]
    understood: dict[str, list[str]]
    averages: dict[str, list[str]]
    record: Record | None = None
    error: InputError | None = None


def preview(spec: Spec, prepared: Prepared) -> Preview:
    """Mistakes in the model are raised. Settings for hypotheses that are no longer in the text are dropped."""
    start, is_one = time.perf_counter(), not (spec.freeze or isinstance(spec.model, Studies | Planning))
    model = build_model(spec, prepared) if is_one else None
    first, vocabulary = (spec, model.vocabulary) if model else _names(spec, prepared)
    chips = _chips(model, samples(spec, prepared)) if model else list(map(Chip, vocabulary.names))
    shown = Preview(
        chips, {} if first.is_single else _presets(vocabulary, getattr(first.model, "about", first.model.kind)), {}, {}
    )
    try:
        reading = read(first.hypotheses, vocabulary)
        names = {each.name: [own.text for own in each.constraints] for each in reading.hypotheses}
        shown = replace(shown, understood=names, averages=averages(vocabulary, reading))
        if isinstance(spec.model, Planning):
            planning.checked(spec, prepared)
            return shown
        current = {
            "prior_weights": {name: own for name, own in spec.prior_weights.items() if name in [*names, FAIL_SAFE_KEY]},
            "estimate_under": spec.estimate_under if spec.estimate_under in names else None,
        }
        head_start = HeadStart(model, reading, start) if model else None
        return replace(shown, record=analyse(spec.model_copy(update=current), prepared, head_start))
    except InputError as mistake:
        return replace(shown, error=mistake)


def _names(spec: Spec, prepared: Prepared) -> tuple[Spec, Vocabulary]:
    """The analysis whose names the editor offers, which of combined studies is the first, and those names."""
    if spec.freeze:
        return spec, registration.vocabulary(spec)
    is_plan = isinstance(spec.model, Planning)
    first, data = planning.assumed(spec, prepared) if is_plan else studies.members(spec, prepared)[0][1:]
    return first, build_model(first, data).vocabulary


def _chips(model: Model, found: list[Sample]) -> list[Chip]:
    names = model.vocabulary.names
    if len(found) == 1:
        return [Chip(names[0], found[0].n, "r" if found[0].statistic == "r" else "d", found[0].observed)]
    if isinstance(model, EstimatesModel):
        return [Chip(name, None, "estimate", value) for name, value in zip(names, model.values, strict=True)]
    if not isinstance(model, LinearModel):
        return list(map(Chip, names))
    summary, values = model.summary, model.estimates
    counts = summary.counts.repeat(len(summary.outcomes)).tolist()
    mean = "M" if not summary.covariates else "adj. M" if summary.factors else "b"
    slope = "β" if model.standardize else "b"
    return [
        Chip(name, counts[index], mean, value) if index < len(counts) else Chip(name, None, slope, value)
        for index, (name, value) in enumerate(zip(names, values.tolist(), strict=True))
    ]


def _presets(vocabulary: Vocabulary, kind: str) -> dict[str, str]:
    """Button labels, and the hypotheses that they write."""
    families, relations = vocabulary.families(), {"all equal": " = ", "rising": " < ", "falling": " > "}
    if kind in ("rows", "cells", "log_odds", "variances", "correlations", "proportions"):
        return _whole_presets(vocabulary.names, kind, relations)
    slopes = [name for name in families.pop("term", []) if name != "intercept"]
    comparable = {family: names for family, names in families.items() if len(names) > 1}
    presets = {}
    for family, names in comparable.items():
        of = f"{family.removeprefix('factor ')}: " if len(comparable) > 1 or slopes else ""
        for label, relation in relations.items():
            presets[of + label] = relation.join(names)
    if signed := slopes or ([] if presets else vocabulary.names):
        subject = signed[0] if len(signed) == 1 else f"({', '.join(signed)})"
        for label, relation in (("zero", "="), ("positive", ">"), ("negative", "<")):
            presets[("slopes: " if slopes else "") + label] = f"{subject} {relation} 0"
    return presets


def _whole_presets(names: list[str], kind: str, relations: dict[str, str]) -> dict[str, str]:
    """Where a name that averages over a factor would say little, or could not be evaluated."""
    every = f"({', '.join(names)})" if names[1:] else names[0]
    if kind in ("correlations", "log_odds"):
        return {"zero": f"{every} = 0", "positive": f"{every} > 0", "negative": f"{every} < 0"}
    if kind in ("rows", "cells") and ":" in names[0]:
        answers: dict[str, list[str]] = {}
        for name in names:
            answers.setdefault(split(name)[-1], []).append(name)
        return {"independent": " & ".join(map(" = ".join, answers.values()))} if kind == "rows" else {}
    if not names[1:]:
        return {"one half": f"{every} = 0.5", "above": f"{every} > 0.5", "below": f"{every} < 0.5"}
    return {label: relation.join(names) for label, relation in relations.items()}
