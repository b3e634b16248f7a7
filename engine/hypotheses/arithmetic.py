"""The value of one side of a comparison: a linear form, or a list of them."""

import re
from dataclasses import dataclass
from fractions import Fraction

from lark import Token, Tree

from oddsmith.engine.errors import InputError, Place
from oddsmith.engine.hypotheses.forms import ZERO, Exact, Form, quotient
from oddsmith.engine.hypotheses.grammar import NUMBER, Node, span
from oddsmith.engine.hypotheses.names import UnknownNameError, Vocabulary, is_number, quoted, split
from oddsmith.engine.limits import LIMITS

_COEFFICIENT = re.compile(rf"({NUMBER})(.+)")
_LARGEST = 10**100
_MOST_BITS = 2000


@dataclass(frozen=True, slots=True)
class Value:
    """A form and how it was written. A `compound` text needs brackets to be subtracted."""

    form: Form
    text: str
    compound: bool = False

    @property
    def enclosed(self) -> str:
        return f"({self.text})" if self.compound else self.text


class Calculator:
    """Evaluates expressions over the parameters and the contrasts named so far."""

    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        self._text, self._vocabulary = text, vocabulary
        self._known: dict[str, Form] = {}
        self._steps = 0
        self.contrasts: dict[str, Form] = {}
        self.averages: dict[str, Form] = {}  # the typed names that stand for a mean of several parameters

    def error(self, message: str, node: Node, last: Node | None = None) -> InputError:
        return InputError(message, Place.of(self._text, span(node)[0], span(node if last is None else last)[1]))

    def source(self, node: Node) -> str:
        return self._text[slice(*span(node))]

    def values(self, node: Node) -> list[Value]:
        if isinstance(node, Token):
            factors = self._factors(node)
            return [Value(factors[-1].times(factors[0].constant) if len(factors) > 1 else factors[0], str(node))]
        if node.data == "group":
            return list({value.text: value for child in node.children[1:-1] for value in self.values(child)}.values())
        if node.data == "signed":
            sign, inner = node.children
            values = self.values(inner)
            return values if sign == "+" else [Value(each.form.times(-1), f"-{each.enclosed}", True) for each in values]
        return self._sum(node) if node.data == "sum" else self._product(node)

    def _sum(self, node: Tree[Token]) -> list[Value]:
        total = self.values(node.children[0])
        for sign, child in zip(node.children[1::2], node.children[2::2], strict=True):
            factor, symbol = (1, "+") if sign == "+" else (-1, "-")
            total = [
                Value(self._bounded(a.form.plus(b.form, factor), node), f"{a.text} {symbol} {b.enclosed}", True)
                for a, b in self._pairs(total, self.values(child), node)
            ]
        return total

    def _product(self, node: Tree[Token]) -> list[Value]:
        if all(isinstance(child, Token) and child.type == "WORD" for child in node.children):
            self._refuse_unquoted(node)
        total, operator = self.values(node.children[0]), ""
        for child in node.children[1:]:
            if isinstance(child, Token) and child.type != "WORD":
                operator = "/" if child.type == "OVER" else "*"
                continue
            if not operator and (total[0].form.terms or (isinstance(child, Token) and is_number(child))):
                raise self.error("Something is missing between these two, such as <, =, + or &.", node)
            operator = operator or "*"
            # 1/2a is half of a: dividing by a parameter would not be linear.
            factors = self._factors(child) if isinstance(child, Token) else []
            total = [
                Value(self._multiply(a.form, operator, factors or [b.form], node), a.enclosed + operator + b.enclosed)
                for a, b in self._pairs(total, self.values(child), node)
            ]
            operator = ""
        return total

    def _refuse_unquoted(self, node: Tree[Token]) -> None:
        words = [str(child) for child in node.children]
        if self._vocabulary.spells(" ".join(words)):
            raise self.error(f"A name with spaces goes in backticks: {quoted(' '.join(words))}.", node)
        if "or" in words[1:]:
            raise self.error("For “or”, write separate hypotheses, each on its own line.", node)

    def _multiply(self, form: Form, operator: str, factors: list[Form], node: Node) -> Form:
        for factor in factors:
            if factor.terms and (form.terms or operator == "/"):
                what = "Dividing by a parameter" if operator == "/" else "A product of parameters"
                raise self.error(f"{what} is not linear. Multiply or divide by numbers only: a > 2*b.", node)
            if operator == "/" and not factor.constant:
                raise self.error("This divides by zero.", node)
            if factor.terms:
                form = factor.times(form.constant)
            else:
                form = form.times(quotient(1, factor.constant) if operator == "/" else factor.constant)
            operator = "*"
        return self._bounded(form, node)

    def _pairs(self, left: list[Value], right: list[Value], node: Node) -> list[tuple[Value, Value]]:
        if len(left) > 1 and len(right) > 1:
            raise self.error("Two lists cannot be combined. Write the items out in one list.", node)
        self._steps += len(left) * len(right)
        if self._steps > LIMITS.get().characters:
            raise self.error("Written out, these lists would be too long. Name a long sum: s := a + b + c.", node)
        return [(a, b) for a in left for b in right]

    def _bounded(self, form: Form, node: Node) -> Form:
        for number in (*form.terms.values(), form.constant):
            top, bottom = abs(number.numerator), number.denominator
            if top and (top > bottom * _LARGEST or bottom > top * _LARGEST or bottom.bit_length() > _MOST_BITS):
                raise self.error("This number is out of range: keep between 1e-100 and 1e100.", node)
        return form

    def _number(self, text: str, token: Token) -> Form:
        text = text.replace("−", "-")
        if len(text) > 200 or len(text.lower().partition("e")[2].lstrip("+-0")) > 3:
            raise self.error("This number is out of range: keep between 1e-100 and 1e100.", token)
        number: Exact = int(text) if text.isdigit() else quotient(*Fraction(text).as_integer_ratio())
        return self._bounded(Form({}, number), token) if number else ZERO

    def _factors(self, token: Token) -> list[Form]:
        """A number, a name, or for 2a a number and a name."""
        if is_number(token):
            return [self._number(token, token)]
        prefixed = _COEFFICIENT.fullmatch(token)
        if not prefixed:
            return [self._name(token, token)]
        number, rest = prefixed.groups()
        if not self._is_name(token):
            return (
                [self._number(number, token), self._name(rest, token)] if rest[0] != ":" else [self._name(token, token)]
            )
        if rest[0] != ":" and self._is_name(rest):
            raise self.error(f"“{token}” is ambiguous. Write {quoted(token)} or {number}*{rest}.", token)
        return [self._name(token, token)]

    def _is_name(self, word: str) -> bool:
        try:
            self._lookup(word)
        except UnknownNameError:
            return False
        except InputError:
            pass
        return True

    def _name(self, word: str, token: Token) -> Form:
        try:
            return self._lookup(word)
        except InputError as error:
            raise self.error(error.message, token) from None

    def _lookup(self, word: str) -> Form:
        plain = ":".join(split(word))
        if plain in self.contrasts:
            return self.contrasts[plain]
        if word not in self._known:
            try:
                self._known[word] = self._vocabulary.resolve(word)
            except UnknownNameError:
                alike = [form for name, form in self.contrasts.items() if name.casefold() == plain.casefold()]
                if len(alike) != 1:
                    raise
                return alike[0]
            if len(self._known[word].terms) > 1:
                self.averages[word] = self._known[word]
        return self._known[word]
