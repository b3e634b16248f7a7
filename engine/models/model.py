"""What the comparison rule needs of a model."""

from collections.abc import Iterator
from typing import Protocol, runtime_checkable

from oddsmith.engine.errors import InputError, Place
from oddsmith.engine.hypotheses.centre import Centre
from oddsmith.engine.hypotheses.names import Vocabulary
from oddsmith.engine.hypotheses.reading import Hypothesis, Reading, read
from oddsmith.engine.probability.distribution import Distribution, Posterior
from oddsmith.engine.probability.region import Region

PRIOR_STREAM, POSTERIOR_STREAM = 0, 1


class Model(Protocol):
    @property
    def n(self) -> int: ...

    @property
    def vocabulary(self) -> Vocabulary: ...

    def distributions(self, centre: Centre, width: float = 1.0) -> tuple[Distribution, Posterior]:
        """The unconstrained prior, `width` times as wide as by default, and its posterior."""

    def effects(self) -> dict[str, Region]:
        """For each main effect and interaction, the equalities that say it is absent."""


@runtime_checkable
class Limited(Protocol):
    """A model that cannot weigh every hypothesis."""

    def objections(self, hypothesis: Hypothesis) -> Iterator[str]:
        """Each completes a sentence that starts with the hypothesis."""


def read_for(model: Model, text: str, reading: Reading | None = None) -> Reading:
    """`reading` is the text's, where that is at hand."""
    reading = reading or read(text, model.vocabulary)
    if isinstance(model, Limited):
        for hypothesis in reading.hypotheses:
            for objection in model.objections(hypothesis):
                raise InputError(f"“{hypothesis.text}” {objection}.", Place.of(text, *hypothesis.constraints[0].span))
    return reading
