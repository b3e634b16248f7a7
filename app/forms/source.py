"""A workspace's saved fields, with what it stands on."""

from dataclasses import dataclass

from oddsmith.app.spec import Spec
from oddsmith.app.store.store import Dataset, Workspace
from oddsmith.app.tables.description import ColumnDescription, Description
from oddsmith.app.tables.pasted import typed_number
from oddsmith.engine.errors import InputError


class IncompleteError(InputError):
    """The form is not wrong, only not filled in yet."""


@dataclass(frozen=True)
class Source:
    """A workspace with what it stands on: an upload, or the spec of a shared result."""

    workspace: Workspace
    upload: Dataset | None = None
    shared: Spec | None = None

    @property
    def description(self) -> Description | None:
        return self.upload.description if self.upload else None

    def get(self, name: str, default: str = "") -> str:
        return (self.workspace.form.get(name) or [default])[0]

    def number(self, name: str, what: str, default: float | None = None) -> float:
        """An empty field has its default, or else leaves the form incomplete."""
        if text := self.get(name).strip():
            return typed_number(text, what[0].upper() + what[1:] if " " in what else what)
        if default is None:
            raise IncompleteError(f"Fill in {what}.")
        return default

    def share(self, name: str, what: str, default: float, least: float, most: float) -> float:
        """From a percentage."""
        percent = typed_number(self.get(name).strip().removesuffix("%") or str(default), what)
        if not least <= percent <= most:
            raise InputError(f"{what} must be between {least:g} and {most:g} percent.")
        return round(percent / 100, 10)

    def columns(self, role: str) -> list[ColumnDescription]:
        columns = self.description.columns if self.description else []
        return [column for column in columns if self.get(f"role-{column.name}") == role]

    def names(self, role: str) -> list[str]:
        return [column.name for column in self.columns(role)]

    @property
    def levels(self) -> list[str]:
        """Of the one factor, where it has few."""
        factors = self.columns("factor")
        return factors[0].levels if len(factors) == 1 else []

    @property
    def compared(self) -> list[str]:
        """The two levels that are chosen, or else the first two."""
        chosen = [self.get("first_level"), self.get("second_level")]
        return chosen if all(level in self.levels for level in chosen) else self.levels[:2]

    @property
    def is_plan(self) -> bool:
        return self.workspace.kind in ("plan", "plan_t")

    @property
    def is_registration(self) -> bool:
        return self.workspace.kind in ("register", "register_t")

    @property
    def part(self) -> int:
        """Which of several tests is shown."""
        return int(text) if (text := self.get("part")).isdecimal() and len(text) < 4 else 0

    @property
    def weighted(self) -> list[str]:
        """The names that have a field for their prior weight."""
        return [key.removeprefix("weight-") for key in self.workspace.form if key.startswith("weight-")]

    @property
    def groups(self) -> list[tuple[str, ...]]:
        """The typed rows of name, n, mean and SD."""
        return list(zip(*(self.workspace.form.get(name, []) for name in ("group", "n", "mean", "sd")), strict=False))
