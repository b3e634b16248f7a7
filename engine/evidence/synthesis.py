"""Evidence from several studies: the product of their Bayes factors, and updating on an effect that they share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.evidence.comparison import Evidence, Weighed
from oddsmith.engine.evidence.findings import prior_centre, weigh_all
from oddsmith.engine.hypotheses.reading import Reading
from oddsmith.engine.models import reshaping
from oddsmith.engine.models.likelihoods import JointLikelihood
from oddsmith.engine.models.linear import LinearModel
from oddsmith.engine.models.model import Model
from oddsmith.engine.models.single import SingleModel
from oddsmith.engine.probability.masses import Mass

Combine = Literal["independent", "common"]


@dataclass(frozen=True)
class Study:
    """`text` is what `reading` was read from."""

    label: str
    model: Model
    text: str
    reading: Reading
    width: float

    def weigh(self, share: float = 1.0) -> Weighed:
        distributions = self.model.distributions(prior_centre(self.model, self.reading), self.width)
        return weigh_all(*distributions, self.reading, share)


def check(studies: Sequence[Study]) -> None:
    first, labels, seen = studies[0], set(), dict[object, str]()
    names = [hypothesis.name for hypothesis in first.reading.hypotheses]
    for study in studies:
        if study.label in labels:
            raise InputError(f"“{study.label}” is there twice. Remove one, or give each study its own label.")
        labels.add(study.label)
        if (twin := seen.setdefault(_fingerprint(study.model), study.label)) != study.label:
            raise InputError(
                f"“{twin}” and “{study.label}” have the very same statistics, so one study would count twice. "
                "Remove one, or if they do differ, give one more decimal."
            )
        if not (own := [hypothesis.name for hypothesis in study.reading.hypotheses]):
            raise InputError(f"“{study.label}” has no hypotheses. Type those that all the studies test.")
        if set(own) != set(names):
            raise InputError(
                f"Hypotheses are matched by name, but “{first.label}” has {listed(names)} and “{study.label}” has "
                f"{listed(own)}. Give them the same names, as in Theory := a < b."
            )


def _fingerprint(model: Model) -> object:
    if isinstance(model, LinearModel):
        parts = model.summary.counts, model.summary.means, model.summary.scatters
        return tuple(tuple(sorted(f"{value:.11g}" for value in own.ravel().tolist())) for own in parts)
    if isinstance(model, SingleModel):
        return type(model.likelihood), model.n, f"{model.likelihood.peaks[0][0]:.11g}"
    return repr(model)


def product(tables: Sequence[Weighed]) -> Weighed:
    """Each entry says that it holds in every study."""
    hypotheses = {name: _product([table.hypotheses[name] for table in tables]) for name in tables[0].hypotheses}
    rests = [table.rest for table in tables if table.rest]
    return Weighed(hypotheses, _product(rests) if len(rests) == len(tables) else None)


def _product(parts: Sequence[Evidence]) -> Evidence:
    """The studies share their sampling points, so their errors add in full."""

    def total(masses: Sequence[Mass]) -> Mass:
        return Mass(sum(mass.log for mass in masses), sum(mass.error for mass in masses))

    odds = [part.against_complement for part in parts if part.against_complement]
    fit, complexity = total([part.fit for part in parts]), total([part.complexity for part in parts])
    return Evidence(fit, complexity, total(odds) if len(odds) == len(parts) else None)


def obstacle(studies: Sequence[Study]) -> str | None:
    """Why the studies cannot share one effect, if they cannot."""
    first = studies[0]
    for study in studies[1:]:
        if _kind(study.model) is None or _kind(study.model) != _kind(first.model):
            return (
                "A common effect needs t tests alone, correlations alone, or studies with the same columns and groups. "
                f"“{first.label}” and “{study.label}” are not alike in that way."
            )
        if study.text != first.text:
            return (
                f"A common effect needs one set of hypotheses, but “{first.label}” and “{study.label}” have their own."
            )
    return None


def _kind(model: Model) -> object:
    if isinstance(model, LinearModel):
        return reshaping.design_key(model.summary), model.separate_slopes, model.standardize, model.unequal_variances
    return model.prior if isinstance(model, SingleModel) else None


def joined(studies: Sequence[Study], like: Study) -> Study:
    """All the studies' data as one, with the hypotheses and the order of parameters of `like`."""
    models, n = [study.model for study in studies], sum(study.model.n for study in studies)
    if isinstance(like.model, SingleModel):
        joint = JointLikelihood([model.likelihood for model in models if isinstance(model, SingleModel)])
        return replace(like, model=SingleModel(joint, like.model.prior, n))
    assert isinstance(like.model, LinearModel)
    summaries = [model.summary for model in models if isinstance(model, LinearModel)]
    return replace(like, model=replace(like.model, summary=reshaping.pooled(summaries, like.model.summary)))
