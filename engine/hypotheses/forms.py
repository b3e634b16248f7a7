"""Linear forms in exact arithmetic, so that 1/2*a is 0.5*a and a repeated constraint is recognised."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from oddsmith.engine.arrays import Array

Exact = int | Fraction  # whole numbers stay ints, which are many times faster


def quotient(numerator: Exact, denominator: Exact) -> Exact:
    if denominator in (1, -1):
        return numerator if denominator == 1 else -numerator
    value = Fraction(numerator, denominator)
    return value.numerator if value.denominator == 1 else value


@dataclass(frozen=True, slots=True)
class Form:
    """`Σ terms[i] · θ[i] + constant`. No term is zero."""

    terms: dict[int, Exact]
    constant: Exact = 0

    def plus(self, other: "Form", factor: Exact = 1) -> "Form":
        terms = dict(self.terms)
        for index, weight in other.terms.items():
            if total := terms.get(index, 0) + factor * weight:
                terms[index] = total
            else:
                terms.pop(index, None)
        return Form(terms, self.constant + factor * other.constant)

    def times(self, factor: Exact) -> "Form":
        return self if factor == 1 else ZERO.plus(self, factor)

    @property
    def lead(self) -> Exact:
        return self.terms[min(self.terms)]

    def normalised(self) -> "Form":
        """Scaled by a positive number so that the first parameter's weight is 1 or -1."""
        return self.times(quotient(1 if self.lead > 0 else -1, self.lead))

    @property
    def key(self) -> tuple[tuple[tuple[int, Exact], ...], Exact]:
        return tuple(sorted(self.terms.items())), self.constant


ZERO = Form({})


def mean_of(indices: Sequence[int]) -> Form:
    return Form(dict.fromkeys(indices, quotient(1, len(indices))))


def as_rows(forms: Sequence[Form], size: int) -> tuple[Array, Array]:
    """`rows` and `values` such that each form is `row @ θ - value`."""
    rows = np.zeros((len(forms), size))
    for row, form in enumerate(forms):
        for index, weight in form.terms.items():
            rows[row, index] = weight
    return rows, np.array([float(-form.constant) for form in forms])
