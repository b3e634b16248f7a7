"""What the workspace shows while one types: names to click, presets, and a result or the mistake in the text."""

import time
from dataclasses import dataclass

from oddsmith.app.analysis import build_model, conclude, samples
from oddsmith.app.result import Prepared, Record
from oddsmith.app.spec import Spec
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.comparison import FAIL_SAFE_KEY
from oddsmith.engine.hypotheses.reading import read
from oddsmith.engine.models.estimates import EstimatesModel
from oddsmith.engine.models.linear import LinearModel
from oddsmith.engine.models.model import Model


@dataclass(frozen=True)
class Chip:
    name: str
    n: int | None
    label: str
    value: float


@dataclass(frozen=True)
class Preview:
    chips: list[Chip]
    presets: dict[str, str]
    record: Record | None
    error: InputError | None


def preview(spec: Spec, prepared: Prepared) -> Preview:
    """Mistakes in the model are raised. Settings for hypotheses that are no longer in the text are dropped."""
    start = time.perf_counter()
    model = build_model(spec, prepared)
    try:
        reading = read(spec.hypotheses, model.vocabulary)
        names = [hypothesis.name for hypothesis in reading.hypotheses]
        current = {
            "prior_weights": {name: own for name, own in spec.prior_weights.items() if name in [*names, FAIL_SAFE_KEY]},
            "estimate_under": spec.estimate_under if spec.estimate_under in names else None,
        }
        record, error = conclude(spec.model_copy(update=current), prepared, model, reading, start), None
    except InputError as mistake:
        record, error = None, mistake
    if found := samples(spec, prepared):
        label = "r" if found[0].statistic == "r" else "d"
        chip = Chip(model.vocabulary.names[0], found[0].n, label, found[0].observed)
        return Preview([] if found[1:] else [chip], {}, record, error)
    return Preview(_chips(model), _presets(model), record, error)


def _chips(model: Model) -> list[Chip]:
    names = model.vocabulary.names
    if isinstance(model, EstimatesModel):
        return [Chip(name, None, "estimate", value) for name, value in zip(names, model.values, strict=True)]
    assert isinstance(model, LinearModel)
    summary, values = model.summary, model.fit.coefficients.ravel()
    values = values if model.mapping is None else model.mapping @ values
    counts = summary.counts.repeat(len(summary.outcomes)).tolist()
    mean = "M" if not summary.covariates else "adj. M" if summary.factors else "b"
    slope = "β" if model.standardize else "b"
    return [
        Chip(name, counts[index], mean, value) if index < len(counts) else Chip(name, None, slope, value)
        for index, (name, value) in enumerate(zip(names, values.tolist(), strict=True))
    ]


def _presets(model: Model) -> dict[str, str]:
    """Button labels, and the hypotheses that they write."""
    families = model.vocabulary.families()
    slopes = [name for name in families.pop("term", []) if name != "intercept"]
    comparable = {family: names for family, names in families.items() if len(names) > 1}
    presets = {}
    for family, names in comparable.items():
        of = f"{family.removeprefix('factor ')}: " if len(comparable) > 1 or slopes else ""
        for label, relation in (("all equal", " = "), ("rising", " < "), ("falling", " > ")):
            presets[of + label] = relation.join(names)
    if signed := slopes or ([] if presets else model.vocabulary.names):
        subject = signed[0] if len(signed) == 1 else f"({', '.join(signed)})"
        for label, relation in (("zero", "="), ("positive", ">"), ("negative", "<")):
            presets[("slopes: " if slopes else "") + label] = f"{subject} {relation} 0"
    return presets
