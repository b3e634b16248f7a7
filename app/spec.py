"""The description of an analysis. The form, the API and the command line all build one."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self, TypeVar, get_args

from pydantic import BaseModel, Field, ValidationError, model_validator

from oddsmith.app.kinds import (
    AnovaScales,
    Correlation,
    Estimates,
    GroupSummary,
    Kind,
    Linear,
    Name,
    Notes,
    OnCorrelation,
    OnEffect,
    Scale,
    Title,
    TTest,
)
from oddsmith.app.series.kinds import Freeze, Planning, Studies
from oddsmith.app.special.kinds import Special
from oddsmith.app.tables.preparation import Preparation
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.comparison import FailSafe
from oddsmith.engine.evidence.findings import Options
from oddsmith.engine.models.linear import Method

M = TypeVar("M", bound=BaseModel)


def methods_for(kind: object, unequal_variances: object = False) -> tuple[Method, ...]:
    """The first is the default. A model with none has a prior of its own."""
    if kind in ("t_test", "correlation", "proportions", "table", "variances"):
        return ()
    return (
        ("approximate",)
        if unequal_variances or kind in ("estimates", "correlations", "regression")
        else get_args(Method)
    )


class Spec(Preparation):
    """`based_on` takes the summary statistics of a stored analysis in place of a `dataset`.

    `registration` is the id of a spec that was stored with `freeze`. `statistics` stand in for a dataset
    and for links, in the spec of a result's zip.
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
    title: Title = ""
    notes: Notes = ""
    statistics: Annotated[dict[str, Any] | None, Field(exclude=True)] = None

    @model_validator(mode="before")
    @classmethod
    def _default_method(cls, given: Any) -> Any:
        """Models that have only the approximate method need not name it."""
        model = given.get("model") if isinstance(given, dict) else None
        if isinstance(model, dict) and (own := methods_for(model.get("kind"), model.get("unequal_variances"))):
            return {"method": own[0], **given}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.has_method and self.method not in methods_for(self.model.kind):
            raise ValueError("This model can only be analysed with the approximate method.")
        if self.fraction != 1 and self.method != "approximate":
            raise ValueError("“fraction” belongs to the approximate method. For the others, set “prior_width”.")
        self._check_prior()
        if self.freeze and isinstance(self.model, Special):
            raise ValueError("A linear model, a t test or a correlation can be registered, but not this model.")
        if self.freeze and (not self.model.selection or self.dataset or self.based_on or self.registration):
            raise ValueError("A registration names the columns that the data will have, and takes no data yet.")
        if self.statistics and (self.dataset or self.based_on or self.freeze):
            raise ValueError("A spec with “statistics” takes no other data, and cannot be registered.")
        if self.texts and not self.model.selection:
            raise ValueError("“reading” and “steps” prepare a dataset, and this model has none.")
        if self.registration and isinstance(self.model, Studies | Planning):
            raise ValueError("A registration is for the analysis of one study.")
        if self.anova and not isinstance(self.model, Linear | GroupSummary):
            raise ValueError("An ANOVA needs a linear model or group statistics.")
        if self.anova and self.model.has_own_spreads:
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
        return bool(methods_for(self.model.kind))

    def about(self, model: Kind, **changes: object) -> "Spec":
        """The same settings for another model, as far as that has the method."""
        own = methods_for(model.kind, getattr(model, "unequal_variances", False))
        method = own[0] if own and self.method not in own else self.method
        return self.model_copy(update={"model": model, "method": method, **changes})

    @property
    def is_single(self) -> bool:
        """Whether the model has one parameter, with a prior of the user's choice."""
        return isinstance(self.model, TTest | Correlation)

    @property
    def needs_store(self) -> bool:
        return bool(self.based_on or (self.model.links and not self.statistics) or self.registration)

    @property
    def options(self) -> Options:
        shared = self.prior_weights, self.fail_safe, self.prior_width, self.credible_level, self.estimate_under
        return Options(*shared, explore=self.anova is None and (self.has_method or self.is_single))

    def public(self) -> "Spec":
        """Without the ids that give access to anything."""
        hidden = dict.fromkeys(["dataset", "based_on", "statistics"])
        return self.model_copy(update={**hidden, "model": self.model.without_links()})

    @property
    def untitled(self) -> "Spec":
        return self.model_copy(update={"title": "", "notes": ""})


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
