"""From the typed text to named, reduced hypotheses."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from lark import Token, Tree

from oddsmith.engine.errors import listed
from oddsmith.engine.hypotheses.arithmetic import Calculator, Value
from oddsmith.engine.hypotheses.forms import Form
from oddsmith.engine.hypotheses.grammar import Node, parse, span
from oddsmith.engine.hypotheses.names import Vocabulary, is_number, split
from oddsmith.engine.hypotheses.reduction import Constraint, reduce
from oddsmith.engine.limits import LIMITS
from oddsmith.engine.probability.region import Region

_RESERVED = ("None of these", "Unconstrained", "fail_safe")  # what results call their other entries
_WIDEST_RATIO = 10**12  # of a constraint's weights: past it, rounding swallows the smaller
_SYMBOLS = {"<=": "≤", ">=": "≥", "==": "="}


@dataclass(frozen=True)
class _Typed:
    name: str
    text: str
    constraints: list[Constraint]


@dataclass(frozen=True)
class Hypothesis(_Typed):
    region: Region


@dataclass(frozen=True)
class Reading:
    """The hypotheses, the named contrasts, and the typed names that stand for a mean of several parameters."""

    hypotheses: list[Hypothesis]
    contrasts: dict[str, Form]
    averages: dict[str, Form]


def read(text: str, vocabulary: Vocabulary) -> Reading:
    return _Reader(text, vocabulary).reading()


class _Reader:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._text, self._vocabulary = text, vocabulary
        self._calculator = Calculator(text, vocabulary)
        self._error = self._calculator.error
        self._hypotheses: dict[str, _Typed] = {}

    def reading(self) -> Reading:
        statements = parse(self._text)
        taken = {str(statement.children[0]) for statement in statements}
        for statement in statements:
            label, _, *rest = statement.children
            chains = [chain for chain in rest if isinstance(chain, Tree)]
            name = self._new_name(label) if isinstance(label, Token) else None
            if name and len(chains) == 1 and len(chains[0].children) == 1 and not self._referenced(chains[0]):
                self._calculator.contrasts[name] = self._contrast(chains[0].children[0])
                continue
            if len(self._hypotheses) == (most := LIMITS.get().hypotheses):
                raise self._error(f"At most {most} hypotheses can be compared at once.", statement)
            numbered = (f"H{number}" for number in count(len(self._hypotheses) + 1))
            name = name or next(free for free in numbered if free not in taken and free not in self._hypotheses)
            self._hypotheses[name] = self._hypothesis(name, chains)
        reduced = [  # last, since it is the slow part, and a text past a limit is to be refused at once
            Hypothesis(**vars(each), region=reduce(each.constraints, len(self._vocabulary), self._text))
            for each in self._hypotheses.values()
        ]
        return Reading(reduced, self._calculator.contrasts, self._calculator.averages)

    def _new_name(self, token: Token) -> str:
        [name, *more] = split(token)
        if more or is_number(token):
            raise self._error("Choose a plain name here, such as rise or H1.", token)
        taken = name in self._hypotheses or name in self._calculator.contrasts or name in _RESERVED
        if taken or self._vocabulary.spells(name):
            raise self._error(f"“{name}” already means something. Choose another name.", token)
        return name

    def _referenced(self, chain: Tree[Token]) -> _Typed | None:
        [first, *more] = chain.children
        if more or not isinstance(first, Token):
            return None
        name = ":".join(split(first))
        if name in self._hypotheses or self._vocabulary.spells(name) or name in self._calculator.contrasts:
            return self._hypotheses.get(name)
        alike = [known for known in self._hypotheses.values() if known.name.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else None

    def _contrast(self, node: Node) -> Form:
        values = [] if _is_absolute(node) else self._calculator.values(node)
        if len(values) != 1:
            raise self._error("A named contrast is one sum of parameters, such as rise := after - before.", node)
        return values[0].form

    def _hypothesis(self, name: str, chains: list[Tree[Token]]) -> _Typed:
        constraints: dict[str, Constraint] = {}
        for chain in chains:
            referenced = self._referenced(chain)
            for constraint in referenced.constraints if referenced else self._chain(chain):
                constraints.setdefault(constraint.text, constraint)
                if len(constraints) > (most := LIMITS.get().constraints):
                    raise self._error(f"A hypothesis can have at most {most} constraints.", chain)
        return _Typed(name, " & ".join(map(self._calculator.source, chains)), list(constraints.values()))

    def _chain(self, chain: Tree[Token]) -> Iterator[Constraint]:
        nodes = chain.children[::2]
        sides = [self._side(node) for node in nodes]
        if len(nodes) == 1:
            raise self._error("Compare this with something, using <, > or =.", chain)
        for index, relation in enumerate(chain.children[1::2]):
            symbol = _SYMBOLS.get(str(relation), str(relation))
            left, right = nodes[index : index + 2]
            if (_is_absolute(left) and symbol not in "<≤") or (_is_absolute(right) and symbol not in ">≥"):
                message = "An absolute value can only be below a limit, as in |a - b| < 0.2. For the opposite, "
                raise self._error(message + "write a - b < -0.2; a - b > 0.2 as two hypotheses.", left, right)
            where = span(left)[0], span(right)[1]
            for first in sides[index]:
                for second in sides[index + 1]:
                    if not first.form.terms and not second.form.terms:
                        raise self._error(self._only_numbers(first, symbol, second), left, right)
                    constraint = _constraint(first, symbol, second, where)
                    weights = [abs(float(weight)) for weight in constraint.form.terms.values()]
                    if weights and max(weights) > _WIDEST_RATIO * min(weights):
                        raise self._error("One weight here is over 1e12 times another. Rescale a column.", left, right)
                    yield constraint

    def _side(self, node: Node) -> list[Value]:
        if isinstance(node, Token) and node in self._hypotheses and not self._vocabulary.spells(node):
            raise self._error(f"“{node}” is a hypothesis, not a parameter. Extend it with &: {node} & a < b.", node)
        if not (isinstance(node, Tree) and _is_absolute(node)):
            return self._calculator.values(node)
        inner = self._calculator.values(node.children[1])
        return inner + [Value(value.form.times(-1), f"-{value.enclosed}", True) for value in inner]

    def _only_numbers(self, first: Value, symbol: str, second: Value) -> str:
        message = f"“{first.text} {symbol} {second.text}” compares only numbers."
        levels = [self._vocabulary.numbered(value.text) for value in (first, second)]
        if all(levels):
            return f"{message} For the levels, write {levels[0][0]} {symbol} {levels[1][0]}."
        return f"{message} Use the parameters' names: {listed(self._vocabulary.names, 'or')}."


def _is_absolute(node: Node) -> bool:
    return isinstance(node, Tree) and node.data == "absolute"


def _constraint(first: Value, symbol: str, second: Value, where: tuple[int, int]) -> Constraint:
    high, low = (second, first) if symbol in "<≤" else (first, second)
    form = high.form.plus(low.form, -1)
    if high.form.terms and low.form.terms:
        contrast = Value(form, f"{high.text} - {low.enclosed}")
    else:
        contrast = high if high.form.terms else low
    text = f"{first.text} {symbol} {second.text}"
    return Constraint(form, symbol == "=", symbol in "<>", text, contrast.form, contrast.text, where)
