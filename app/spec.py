"""The description of an analysis. The form, the API and the command line all build one."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.comparison import FailSafe
from oddsmith.engine.models.linear import Method
from oddsmith.engine.models.summary import MOST_PARAMETERS

Name = Annotated[str, Field(min_length=1, max_length=500, pattern=r"^[^\x00-\x1f]*$")]
Names = Annotated[list[Name], Field(max_length=MOST_PARAMETERS)]
Number = Annotated[float, Field(ge=-1e50, le=1e50)]
Positive = Annotated[float, Field(gt=0, le=1e50)]
Spread = Annotated[float, Field(ge=0, le=1e50)]
Count = Annotated[int, Field(ge=1, le=10**9)]
Correlation = Annotated[float, Field(ge=-1, le=1)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Linear(Strict):
    """Columns of a dataset. Repeated measures are outcomes."""

    kind: Literal["linear"]
    outcomes: Names = []
    factors: Names = []
    covariates: Names = []
    separate_slopes: bool = False
    standardize: bool = False
    unequal_variances: bool = False

    @property
    def columns(self) -> tuple[tuple[str, ...], ...]:
        return tuple(self.outcomes), tuple(self.factors), tuple(self.covariates)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.outcomes:
            raise ValueError("Choose at least one outcome.")
        _refuse_repeats(self.outcomes + self.factors + self.covariates)
        return self


class Group(Strict):
    """With several factors, `name` lists one level of each. With several outcomes, `mean` and `sd` are lists."""

    name: Name | Names
    n: Count
    mean: Number | list[Number]
    sd: Spread | list[Spread]
    correlations: Correlation | list[list[Correlation]] | None = None


class GroupSummary(Strict):
    """Each group's n, mean and SD."""

    kind: Literal["summary"]
    groups: Annotated[list[Group], Field(min_length=1, max_length=MOST_PARAMETERS)]
    factors: Names = ["group"]
    outcomes: Annotated[Names, Field(min_length=1)] = ["outcome"]
    unequal_variances: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        _refuse_repeats(self.outcomes + self.factors)
        return self


class Estimates(Strict):
    """Estimates and their covariance matrix from another program."""

    kind: Literal["estimates"]
    names: Annotated[Names, Field(min_length=1)]
    values: list[Number]
    covariance: list[list[Number]]
    n: Count


class Spec(Strict):
    """`based_on` takes the summary statistics of a stored analysis in place of a `dataset`."""

    dataset: Name | None = None
    based_on: Name | None = None
    model: Annotated[Linear | GroupSummary | Estimates, Field(discriminator="kind")]
    hypotheses: Annotated[str, Field(min_length=0)] = ""
    method: Method = "fractional"
    fraction: Annotated[float, Field(ge=1e-3, le=1e3)] = 1.0
    prior_width: Annotated[float, Field(ge=1e-3, le=1e3)] = 1.0
    prior_weights: dict[Name, Spread] = {}
    fail_safe: FailSafe = "complement"
    credible_level: Annotated[float, Field(ge=0.5, le=0.9999)] = 0.95
    estimate_under: Name | None = None

    @model_validator(mode="before")
    @classmethod
    def _default_method(cls, given: Any) -> Any:
        """Models that have only the approximate method need not name it."""
        model = given.get("model") if isinstance(given, dict) else None
        if isinstance(model, dict) and (model.get("kind") == "estimates" or model.get("unequal_variances")):
            return {"method": "approximate", **given}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if isinstance(self.model, Estimates) and self.method != "approximate":
            raise ValueError("Estimates from another program can only be analysed with the approximate method.")
        if self.fraction != 1 and self.method != "approximate":
            raise ValueError("“fraction” belongs to the approximate method. For the others, set “prior_width”.")
        return self

    def public(self) -> "Spec":
        """Without the ids that give access to anything."""
        return self.model_copy(update={"dataset": None, "based_on": None})


def _refuse_repeats(names: list[str]) -> None:
    if twice := next((name for index, name in enumerate(names) if name in names[:index]), None):
        raise ValueError(f"“{twice}” is chosen twice. A column can have only one role.")


def parse_spec(given: object) -> Spec:
    try:
        return Spec.model_validate(given)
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
    where = ", ".join(f"number {step + 1}" if isinstance(step, int) else step for step in steps)
    message = (
        "There is no such field" if error["type"] == "extra_forbidden" else message.replace("Input should", "It must")
    )
    return f"Check {where or 'the spec'}. {message}."
