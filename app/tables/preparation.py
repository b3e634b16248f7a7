"""How an upload is to be read and prepared. This is part of a spec; the upload itself never changes."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from oddsmith.app.formatting import plain
from oddsmith.app.kinds import Name, Names, Number, Strict
from oddsmith.engine.errors import listed

MOST_STEPS = 100
Row = Annotated[int, Field(ge=1, le=10**9)]
Encoding = Literal["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "mac-roman", "cp932", "gb18030"]
Relation = Literal["<", "<=", "=", "!=", ">=", ">"]


def _quoted(names: list[str]) -> str:
    return listed([f"“{name}”" for name in names], most=200)


class Reading(Strict):
    """Overrules the reader. Rows count from 1, as in a spreadsheet."""

    sheet: Name | None = None
    encoding: Encoding | None = None
    separator: Literal[",", ";", "\t", "|", " "] | None = None
    decimal: Literal[".", ","] | None = None
    header_row: Annotated[int, Field(ge=1, le=190)] | None = None
    first_row: Row | None = None
    last_row: Row | None = None
    na_labels: Literal["group", "missing"] | None = None
    declared_missing: Literal["missing", "values"] | None = None
    summary_rows: Literal["left out", "cases"] | None = None

    def __str__(self) -> str:
        chosen = [f"{name.replace('_', ' ')} “{value}”" for name, value in self if value is not None]
        return f"Read with {listed(chosen, most=20)}".replace("\t", "tab")


class SetKind(Strict):
    step: Literal["kind"]
    column: Name
    kind: Literal["number", "text"]
    decimal: Literal[".", ","] | None = None

    def __str__(self) -> str:
        mark = {".": " with a decimal point", ",": " with a decimal comma", None: ""}[self.decimal]
        return f"Read “{self.column}” as {'numbers' + mark if self.kind == 'number' else 'labels'}"


class Rename(Strict):
    step: Literal["rename"]
    column: Name
    name: Name

    def __str__(self) -> str:
        return f"Renamed “{self.column}” to “{self.name}”"


class Levels(Strict):
    """Each level's new name, or null to drop its rows. Equal names merge. The `order` is of the new names."""

    step: Literal["levels"]
    column: Name
    names: Annotated[dict[Name, Name | None], Field(max_length=200)] = Field(default_factory=dict)
    order: Names = Field(default_factory=list)

    def __str__(self) -> str:
        parts = [f"“{old}” becomes “{new}”" if new else f"“{old}” is dropped" for old, new in self.names.items()]
        return f"In “{self.column}”, " + "; ".join(parts + [f"the order is {_quoted(self.order)}"] * bool(self.order))


class Missing(Strict):
    step: Literal["missing"]
    columns: Annotated[list[Name], Field(min_length=1, max_length=5000)]
    codes: Annotated[list[Name | Number], Field(min_length=1, max_length=50)]

    @property
    def texts(self) -> list[str]:
        return [code if isinstance(code, str) else plain(code, 15) for code in self.codes]

    def __str__(self) -> str:
        return f"Declared {_quoted(self.texts)} missing in {_quoted(self.columns)}"


class Filter(Strict):
    """A row without a value is kept only by !=."""

    step: Literal["filter"]
    column: Name
    keep: Relation
    value: Name | Number

    def __str__(self) -> str:
        relation = {"<=": "≤", ">=": "≥", "!=": "≠"}.get(self.keep, self.keep)
        value = f"“{self.value}”" if isinstance(self.value, str) else plain(self.value)
        return f"Kept the rows where “{self.column}” {relation} {value}"


class Mean(Strict):
    """`reversed` items are mirrored on the `scale`. A row needs `at_least` so many answers, by default all."""

    step: Literal["mean"]
    name: Name
    columns: Names = Field(default_factory=list)
    reversed: Names = Field(default_factory=list)
    scale: tuple[Number, Number] | None = None
    at_least: Annotated[int, Field(ge=1)] | None = None

    @property
    def items(self) -> list[str]:
        return list(dict.fromkeys(self.columns + self.reversed))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.items) < max(self.at_least or 1, 1):
            raise ValueError("Choose the items of the mean: at least as many as a row must have answered.")
        if self.scale[0] >= self.scale[1] if self.scale else self.reversed:
            raise ValueError("Give the scale's lowest and highest possible answer, in that order.")
        return self

    def __str__(self) -> str:
        text = f"Computed “{self.name}” as the mean of {_quoted(self.items)}"
        if self.reversed and self.scale:
            text += f", with {_quoted(self.reversed)} reversed on a scale from {self.scale[0]:g} to {self.scale[1]:g}"
        return text + f", where at least {self.at_least} were answered" * bool(self.at_least)


class Difference(Strict):
    step: Literal["difference"]
    name: Name
    first: Name
    second: Name

    def __str__(self) -> str:
        return f"Computed “{self.name}” as “{self.first}” minus “{self.second}”"


class Derived(Strict):
    """The natural log, or the levels low (up to the median) and high."""

    step: Literal["log", "median_split"]
    name: Name
    column: Name

    def __str__(self) -> str:
        what = "natural log" if self.step == "log" else "median split"
        return f"Computed “{self.name}” as the {what} of “{self.column}”"


class Widen(Strict):
    """From a row for each subject and condition to a row for each subject, with a column of `value` a condition."""

    step: Literal["widen"]
    subject: Name
    within: Annotated[Names, Field(min_length=1, max_length=3)]
    value: Name
    average: bool = False

    def __str__(self) -> str:
        text = (
            f"Made one row for each “{self.subject}”, with a column of “{self.value}” for each {_quoted(self.within)}"
        )
        return text + ", averaging repeats" * self.average


class Label(Strict):
    """Gives each of these columns a level of each within factor."""

    step: Literal["within"]
    factors: Annotated[Names, Field(min_length=2, max_length=3)]
    columns: Annotated[dict[Name, Names], Field(min_length=2, max_length=200)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.factors)) < len(self.factors) or any(
            len(own) != len(self.factors) for own in self.columns.values()
        ):
            raise ValueError("Name each factor once, and give each labelled column one level of each.")
        return self

    def __str__(self) -> str:
        labels = "; ".join(f"“{column}” is {':'.join(levels)}" for column, levels in self.columns.items())
        return f"Labelled columns by {_quoted(self.factors)}: {labels}"


Step = Annotated[
    SetKind | Rename | Levels | Missing | Filter | Mean | Difference | Derived | Widen | Label,
    Field(discriminator="step"),
]


class Preparation(Strict):
    reading: Reading = Reading()
    steps: Annotated[list[Step], Field(max_length=MOST_STEPS)] = Field(default_factory=list)

    @property
    def preparation(self) -> "Preparation":
        """This alone, of a spec."""
        return Preparation(reading=self.reading, steps=self.steps)

    @property
    def texts(self) -> list[str]:
        return [str(self.reading)] * (self.reading != Reading()) + [str(step) for step in self.steps]
