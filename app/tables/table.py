"""A table as it has been read and prepared."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from oddsmith.app.result import StepReport
from oddsmith.app.tables import cells
from oddsmith.app.tables.columns import Column
from oddsmith.app.tables.preparation import Reading
from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.limits import LIMITS

MOST_COLUMNS = 5000


@dataclass(frozen=True)
class Table:
    """`numbers` has each row's number in the file. `decided` is how it was read, and `notes` say what that did."""

    numbers: Array
    columns: dict[str, Column]
    decided: Reading
    notes: list[str]
    sheets: list[str] = field(default_factory=list)
    steps: list[StepReport] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return len(self.numbers)

    def column(self, name: str) -> Column:
        """By its name, or apart from letter case where that is unique."""
        name = cells.clean(name)
        alike = [name] if name in self.columns else [own for own in self.columns if own.casefold() == name.casefold()]
        if len(alike) != 1:
            known = listed(list(self.columns), most=20)
            raise InputError(f"The data have no column “{name}”. The columns are {known}.")
        return self.columns[alike[0]]

    def free(self, name: str) -> str:
        """The name for a new column."""
        if not (name := cells.clean(name)) or name in self.columns:
            raise InputError(f"There is a column “{name}” already." if name else "The new column needs a name.")
        return name

    def having(self, *columns: Column) -> "Table":
        return replace(self, columns=self.columns | {column.name: column for column in columns})

    def take(self, rows: Array) -> "Table":
        numbers = self.numbers[rows]
        return replace(
            self, numbers=numbers, columns={name: own.take(rows, numbers) for name, own in self.columns.items()}
        )


@contextmanager
def refusing_damage(message: str) -> Iterator[None]:
    """A damaged file can make a library raise anything, even a Rust panic, which is no `Exception`."""
    try:
        yield
    except (InputError, MemoryError, KeyboardInterrupt):
        raise
    except BaseException:
        raise InputError(message) from None


def check_width(count: int) -> None:
    if count > MOST_COLUMNS:
        raise InputError(f"The file has {count:,} columns, and at most {MOST_COLUMNS:,} can be read.")


def check_bytes(count: int) -> None:
    if count > (most := LIMITS.get().table_bytes):
        raise InputError(f"Unpacked, this file is larger than the limit of {most // 10**6} MB.")
