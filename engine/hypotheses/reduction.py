"""From constraints as typed to one canonical region, so that logically equal hypotheses give equal numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

from oddsmith.engine.errors import InputError, Place, listed
from oddsmith.engine.hypotheses.forms import Form, as_rows, quotient
from oddsmith.engine.probability.region import Region


@dataclass(frozen=True)
class Constraint:
    """`form = 0` or `form > 0`. It puts a bound on `contrast`, which is written `label`."""

    form: Form
    is_equality: bool
    is_strict: bool
    text: str
    contrast: Form
    label: str
    span: tuple[int, int]


def reduce(constraints: Sequence[Constraint], size: int, text: str) -> Region:
    """Equalities in reduced row echelon form, then the inequalities that nothing implies, free of their pivots."""
    region = _region(constraints, size)
    if region is None:
        raise _contradiction(constraints, size, text)
    if not len(region):
        message = f"“{constraints[0].text}” is always true, so it predicts nothing."
        raise InputError(message, Place.of(text, *constraints[0].span))
    return region


def _region(constraints: Sequence[Constraint], size: int) -> Region | None:
    """None where the constraints leave nothing with positive mass."""
    pivots = _echelon([constraint.form for constraint in constraints if constraint.is_equality])
    if pivots is None:
        return None
    distinct = {}
    for constraint in constraints:
        if not constraint.is_equality:
            form = _substitute(constraint.form, pivots)
            if form.terms:
                form = form.normalised()
                distinct[form.key] = form
            elif form.constant < 0 or (form.constant == 0 and constraint.is_strict):
                return None
    forms = [distinct[key] for key in sorted(distinct)]
    if not _plainly_independent(forms):
        bounds = Region(*as_rows(forms, size))
        if bounds.is_empty():
            return None
        forms = [forms[row] for row in bounds.essential()]
    return Region(*as_rows([pivots[index] for index in sorted(pivots)] + forms, size), len(pivots))


def _echelon(equalities: list[Form]) -> dict[int, Form] | None:
    pivots: dict[int, Form] = {}
    for equality in equalities:
        form = _substitute(equality, pivots)
        if form.terms:
            new = {min(form.terms): form.times(quotient(1, form.lead))}
            pivots = {index: _substitute(other, new) for index, other in pivots.items()} | new
        elif form.constant:
            return None
    return pivots


def _substitute(form: Form, pivots: dict[int, Form]) -> Form:
    for index in pivots.keys() & form.terms.keys():
        form = form.plus(pivots[index], -form.terms[index])
    return form


def _plainly_independent(forms: list[Form]) -> bool:
    """Whether the forms can be peeled off by parameters that only one of them has, as in chains and trees."""
    while forms:
        seen: set[int] = set()
        shared: set[int] = set()
        for form in forms:
            shared |= seen & form.terms.keys()
            seen |= form.terms.keys()
        if seen == shared:
            return False
        forms = [form for form in forms if form.terms.keys() <= shared]
    return True


def _contradiction(constraints: Sequence[Constraint], size: int, text: str) -> InputError:
    """Names a smallest set of constraints that cannot hold together."""
    culprits = list(constraints)
    for constraint in reversed(constraints):
        others = [other for other in culprits if other is not constraint]
        if _region(others, size) is None:
            culprits = others
    *earlier, last = culprits
    if not earlier:
        message = f"“{last.text}” can never hold."
    elif not any(culprit.is_strict or culprit.is_equality for culprit in culprits):
        message = f"{listed([f'“{culprit.text}”' for culprit in culprits])} leave no room. For equality, write =."
    else:
        rivals = listed([f"“{culprit.text}”" for culprit in earlier])
        message = f"“{last.text}” contradicts {rivals}. Remove one, or put rival predictions on separate lines."
    return InputError(message, Place.of(text, *last.span))
