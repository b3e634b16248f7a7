"""What the comparison rule needs of a model."""

from typing import Protocol

from oddsmith.engine.hypotheses.centre import Centre
from oddsmith.engine.hypotheses.names import Vocabulary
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
