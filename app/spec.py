"""The description of an analysis. The form, the API and the command line all build one."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError, model_validator

from oddsmith.app.kinds import (
    AnovaScales,
    Correlation,
    Estimates,
    GroupSummary,
    Linear,
    Name,
    OnCorrelation,
    OnEffect,
    Scale,
    TTest,
)
from oddsmith.app.series.kinds import Freeze, Planning, Studies
from oddsmith.app.special.kinds import Contingency, Proportions, Special, Variances
from oddsmith.app.tables.preparation import Preparation
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.comparison import FailSafe
from oddsmith.engine.evidence.findings import Options
from oddsmith.engine.models.linear import Method

ONLY_APPROXIMATE = ("estimates", "correlations", "regression")
M = TypeVar("M", bound=BaseModel)


class Spec(Preparation):
    """`based_on` takes the summary statistics of a stored analysis in place of a `dataset`.

    `registration` is the id of a spec that was stored with `freeze`.
    """

    dataset: Name | None = None
    based_on: Name | None = None
    model: Annotated[
        Linear | GroupSummary | Estimates | TTest | Correlation | Studies | Planning | Special,
        Field(discriminator="kind"),
    ]
    hypotheses: Annotated[str, Field(min_length=0)] = ""
    method: Method = "fractional"
    fraction: Scale = 1.0
    prior_width: Scale = 1.0
    prior: Annotated[OnEffect | OnCorrelation, Field(discriminator="family")] | None = None
    anova: AnovaScales | None = None
    prior_weights: dict[Name, Annotated[float, Field(ge=0, le=1e300)]] = Field(default_factory=dict)
    fail_safe: FailSafe = "complement"
    credible_level: Annotated[float, Field(ge=0.5, le=0.9999)] = 0.95
    estimate_under: Name | None = None
    freeze: Freeze | None = None
    registration: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _default_method(cls, given: Any) -> Any:
        """Models that have only the approximate method need not name it."""
        model = given.get("model") if isinstance(given, dict) else None
        if isinstance(model, dict) and (model.get("kind") in ONLY_APPROXIMATE or model.get("unequal_variances")):
            return {"method": "approximate", **given}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.model.kind in ONLY_APPROXIMATE and self.method != "approximate":
            raise ValueError("This model can only be analysed with the approximate method.")
        if self.fraction != 1 and self.method != "approximate":
            raise ValueError("“fraction” belongs to the approximate method. For the others, set “prior_width”.")
        self._check_prior()
        if self.freeze and isinstance(self.model, Special):
            raise ValueError("A linear model, a t test or a correlation can be registered, but not this model.")
        if self.freeze and (not self.model.selection or self.dataset or self.based_on or self.registration):
            raise ValueError("A registration names the columns that the data will have, and takes no data yet.")
        if self.texts and not self.model.selection:
            raise ValueError("“reading” and “steps” prepare a dataset, and this model has none.")
        if self.registration and isinstance(self.model, Studies | Planning):
            raise ValueError("A registration is for the analysis of one study.")
        if self.anova and not isinstance(self.model, Linear | GroupSummary):
            raise ValueError("An ANOVA needs a linear model or group statistics.")
        if self.anova and any(getattr(self.model, name, False) for name in ("separate_slopes", "unequal_variances")):
            raise ValueError("The default ANOVA assumes that all groups share their variance and their slopes.")
        return self

    def _check_prior(self) -> None:
        if not self.has_method and (self.method != "fractional" or self.prior_width != 1):
            own = "takes a “prior”" if self.is_single else "has a prior of its own"
            raise ValueError(f"This model {own}, and no “method” or “prior_width”.")
        if isinstance(self.model, Studies):  # each study takes what applies to it
            return
        planned = isinstance(self.model, Planning) and not isinstance(self.model.assumed, GroupSummary)
        if isinstance(self.prior, OnEffect) and not isinstance(self.model, TTest) and not planned:
            raise ValueError(f"A {self.prior.family} prior belongs to a t test.")
        if isinstance(self.prior, OnCorrelation) and not isinstance(self.model, Correlation):
            raise ValueError("A beta prior belongs to a correlation.")

    @property
    def has_method(self) -> bool:
        return not self.is_single and not isinstance(self.model, Proportions | Contingency | Variances)

    @property
    def is_single(self) -> bool:
        """Whether the model has one parameter, with a prior of the user's choice."""
        return isinstance(self.model, TTest | Correlation)

    @property
    def needs_store(self) -> bool:
        return bool(self.based_on or self.model.links or self.registration)

    @property
    def options(self) -> Options:
        shared = self.prior_weights, self.fail_safe, self.prior_width, self.credible_level, self.estimate_under
        return Options(*shared, explore=self.anova is None and (self.has_method or self.is_single))

    def public(self) -> "Spec":
        """Without the ids that give access to anything."""
        return self.model_copy(update={"dataset": None, "based_on": None, "model": self.model.without_links()})


def parse_spec(given: object) -> Spec:
    return parse(Spec, given)


def parse(kind: type[M], given: object) -> M:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise InputError(explain(error.errors())) from None


def explain(errors: Sequence[Mapping[str, Any]]) -> str:
    """The first problem in words. Of a value that fits no form of a field, the form that came closest."""
    error = next((each for each in errors if not each["type"].endswith("_type")), errors[0])
    message = str(error["msg"]).removeprefix("Value error, ")
    if error["type"] == "value_error":
        return message
    if error["type"] == "json_invalid":
        return f"The spec is not valid JSON: {error['ctx']['error']}."
    steps = [step for step in error["loc"] if isinstance(step, int) or (step.isidentifier() and step != "body")]
    steps = steps[2:] if steps[:1] == ["model"] and len(steps) > 2 else steps
    steps = steps[3:] if steps[:1] == ["steps"] and len(steps) > 3 else steps
    steps = ["the prior's " + str(steps[2])] if steps[:1] == ["prior"] and len(steps) > 2 else steps
    where = ", ".join(f"number {step + 1}" if isinstance(step, int) else step for step in steps)
    message = (
        "There is no such field"
        if error["type"] == "extra_forbidden"
        else message.replace("Input should", "It must").replace("Field required", "It is missing")
    )
    return f"Check {where or 'the spec'}. {message}."
