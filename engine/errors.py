"""Errors that the user can mend. Their messages are shown as they are."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    """A stretch of the hypothesis text. Line and column count from 1."""

    line: int
    column: int
    length: int

    @classmethod
    def of(cls, text: str, start: int, end: int) -> "Place":
        return cls(text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start), max(end - start, 1))


class InputError(Exception):
    """Input that cannot be analysed. The message names the cause and a way out."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, place)  # both in args, so that the error survives pickling
        self.message = message
        self.place = place

    def __str__(self) -> str:
        return f"Line {self.place.line}, column {self.place.column}: {self.message}" if self.place else self.message


@contextmanager
def within_precision() -> Iterator[None]:
    """Collinear data and numbers that are not finite are refused beforehand. Later, both come from extreme values."""
    from numpy.linalg import LinAlgError  # here, so that the command line's --help need not load numpy

    try:
        yield
    except (OverflowError, ValueError) as error:
        if not isinstance(error, LinAlgError | OverflowError) and not re.search(
            "NaN|out of range|domain", str(error), re.I
        ):
            raise
        raise InputError(
            "The values are too extreme to compute with: some difference is millions of standard deviations. "
            "Look for a typing slip in the data or the hypotheses, or a code for missing values."
        ) from None


def repeated(names: list[str]) -> str | None:
    """The first name that is there more than once."""
    return next((name for name, count in Counter(names).items() if count > 1), None)


def listed(items: list[str], last: str = "and", most: int = 8) -> str:
    """Items as they stand in a sentence: "a, b and c"."""
    if len(items) > most:
        return f"{', '.join(items[:most])} {last} {len(items) - most} more"
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
