"""What the parameters are called, and which of them a typed name means."""

import difflib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.hypotheses.forms import Form, mean_of
from oddsmith.engine.hypotheses.grammar import BARE, NUMBER, PART

_PART, _BARE, _NUMBER = re.compile(PART), re.compile(BARE), re.compile(NUMBER)


class UnknownNameError(InputError):
    pass


@dataclass(frozen=True, eq=False)
class Part:
    """One part of a name: a factor's level, an outcome or a covariate. Any of its spellings means it.

    A name has at most one part from each `family`. A `required` part is never averaged over.
    """

    family: str
    spellings: tuple[str, ...]
    required: bool = False


@dataclass(frozen=True)
class Parameter:
    """`shown` are the parts that its name needs; `implied` ones may be typed too, such as the only outcome."""

    shown: tuple[Part, ...]
    implied: tuple[Part, ...] = ()


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def quoted(text: str) -> str:
    """The text as it must be typed."""
    plain = _BARE.fullmatch(text) and not _NUMBER.match(text) and text not in ("and", "AND")
    return text if plain else "`" + text.replace("`", "``") + "`"


def split(word: str) -> list[str]:
    """The parts of a typed name, without their backticks."""
    parts = _PART.findall(word) if ":" in word or "`" in word else [word]
    return [_normal(part[1:-1].replace("``", "`") if part[0] == "`" else part) for part in parts]


def _normal(text: str) -> str:
    return unicodedata.normalize("NFC", text)


class Vocabulary:
    """The parameters in the order of θ. Those that are `derived` from the others stand for that form."""

    def __init__(self, parameters: Sequence[Parameter], derived: Mapping[int, Form] | None = None) -> None:
        self._parameters, self._derived = parameters, derived or {}
        self._members: dict[Part, set[int]] = {}
        for index, parameter in enumerate(parameters):
            for part in parameter.shown + parameter.implied:
                self._members.setdefault(part, set()).add(index)
        self._exact: dict[str, list[Part]] = {}
        for part in self._members:
            for spelling in dict.fromkeys(map(_normal, part.spellings)):
                self._exact.setdefault(spelling, []).append(part)
        self._required = {part: members for part, members in self._members.items() if part.required}

    def __len__(self) -> int:
        return len(self._parameters)

    @cached_property
    def names(self) -> list[str]:
        return [":".join(map(self.label, parameter.shown)) for parameter in self._parameters]

    def label(self, part: Part) -> str:
        """The part's first spelling that is no number and means nothing else."""
        fitting = (text for text in part.spellings if len(self._exact[_normal(text)]) == 1 and not is_number(text))
        return quoted(next(fitting, part.spellings[-1]))

    def families(self) -> dict[str, list[str]]:
        """The labels of each family's parts that names show."""
        found: dict[str, list[str]] = {}
        for part in dict.fromkeys(part for parameter in self._parameters for part in parameter.shown):
            found.setdefault(part.family, []).append(self.label(part))
        return found

    def spells(self, text: str) -> bool:
        return _normal(text) in self._exact

    def numbered(self, number: str) -> list[str]:
        """Labels of the levels that are this number."""
        return [self.label(part) for part in self._exact.get(number, [])]

    def resolve(self, word: str) -> Form:
        """The parameter that a name means, or the unweighted mean over the levels that it leaves out."""
        options = [self._candidates(text) for piece in split(word) for text in self._pieces(piece)]
        if len(options) > 8:
            raise UnknownNameError(f"“{word}” has more parts than any name.")
        readings = {members: parts for parts in product(*options) if (members := self._select(parts))}
        if not readings:
            raise InputError(f"No parameter has all the parts of “{word}”. The names are {listed(self.names)}.")
        if len(readings) > 1:
            meanings = [":".join(map(self.label, parts)) for parts in readings.values()]
            raise InputError(f"“{word}” is ambiguous. Write {listed(meanings, 'or')}.")
        form = mean_of(next(iter(readings)))
        for index in self._derived.keys() & form.terms.keys():
            form = form.plus(self._derived[index].plus(Form({index: 1}), -1), form.terms[index])
        return form

    def _pieces(self, text: str) -> list[str]:
        """BFpack writes x:y as x_on_y."""
        return text.split("_on_", 1) if "_on_" in text and not self._matches(text) else [text]

    def _matches(self, text: str) -> list[Part]:
        if text in self._exact:
            return self._exact[text]
        folded = text.casefold()
        return [part for spelling, parts in self._exact.items() if spelling.casefold() == folded for part in parts]

    def _candidates(self, text: str) -> list[Part]:
        if parts := self._matches(text):
            return parts
        labels = {spelling.casefold(): self.label(parts[0]) for spelling, parts in self._exact.items()}
        near = [labels[match] for match in difflib.get_close_matches(text.casefold(), labels, cutoff=0.55)]
        near += [label for spelling, label in labels.items() if text and spelling.startswith(text.casefold())]
        nearest = list(dict.fromkeys(near))[:4]
        advice = f"Did you mean {listed(nearest, 'or')}?" if nearest else f"The names are {listed(self.names)}."
        raise UnknownNameError(f"Nothing is called “{text}”. {advice}")

    def _select(self, parts: tuple[Part, ...]) -> tuple[int, ...]:
        if len({part.family for part in parts}) < len(parts):
            return ()
        members = set.intersection(*(self._members[part] for part in parts))
        return tuple(sorted(members.difference(*(own for part, own in self._required.items() if part not in parts))))
