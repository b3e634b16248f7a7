"""The syntax of hypotheses: text to a tree whose tokens know their place."""

import re
from functools import cache

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from oddsmith.engine.errors import InputError, Place
from oddsmith.engine.limits import LIMITS

Node = Tree[Token] | Token

MINUS = "-−–—‐‑‒"
NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?"
# Not \w, which leaves out the vowel signs of many scripts.
_LETTER = rf"""[^\s!"#$%&'()*+,\-\/:;<=>?@\[\\\]^`{{|}}~≤≥≠×·÷±“”‘’{MINUS[1:]}]"""
BARE = rf"(?:[0-9.]+[eE][-+−](?=[0-9]))?{_LETTER}+(?:(?:=~|~~?){_LETTER}+)*"
PART = rf"`(?:[^`\n]|``)+`|{BARE}"

_GRAMMAR = rf"""
start: _SEPARATOR* (statement (_SEPARATOR+ statement)* _SEPARATOR*)?
statement: [WORD DEFINE] chain (_AND chain)*
chain: _operand (RELATION _operand)*
_operand: sum | absolute
absolute: BAR sum BAR
?sum: product ((PLUS | MINUS) product)*
?product: factor ((TIMES | OVER) factor | atom)*
?factor: atom | (PLUS | MINUS) factor -> signed
?atom: WORD | OPEN sum (_COMMA sum)* CLOSE -> group

WORD: /(?:{PART})(?:[ \t]*:[ \t]*(?:{PART}))*/
RELATION: /<=|>=|==|[<>=≤≥]/
DEFINE: ":="
_AND.2: /(?:&&?|(?:and|AND)(?!{_LETTER}|:))(?:\s|#[^\n]*)*/
_SEPARATOR: /[;\n]/
_COMMA: ","
PLUS: "+"
MINUS: /[{MINUS}]/
TIMES: /[*×·]/
OVER: /[\/÷]/
OPEN: "("
CLOSE: ")"
BAR: "|"
%ignore /[^\S\n]+|#[^\n]*/
"""
_OPAQUE = re.compile(r"`[^`\n]*`|#[^\n]*")
_DECIMAL_COMMA = re.compile(rf"(?<!{_LETTER})(?<!:)[0-9]+,[0-9]+")
_NOT_EQUAL = "“Not equal” needs no hypothesis of its own: write a = b, which is tested against its opposite."
_HINTS = {
    "`": "This backtick is never closed. Put one on each side of a name: `low dose`.",
    "!": _NOT_EQUAL,
    "≠": _NOT_EQUAL,
    "^": "Powers are not linear. Only add, subtract, and multiply or divide by numbers.",
    ":": "A colon joins the parts of a name, as in high:negative. To name a hypothesis, write A := a < b.",
    ",": "A list needs brackets, as in (a, b) > c. Join constraints with & and separate hypotheses with ;.",
    "|": "Bars go around one whole side, as in |a - b| < 0.2. For “or”, write separate hypotheses.",
    ")": "This bracket closes nothing, or something is missing before it.",
    ":=": "Only a single name can stand before :=, at the start of a line.",
    **dict.fromkeys("\"'“”‘’", "Put a name with spaces or symbols in backticks, not quotes: `low dose`."),
}


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


def parse(text: str) -> list[Tree[Token]]:
    """One tree for each statement."""
    _check_shape(text)
    try:
        return [child for child in _parser().parse(text).children if isinstance(child, Tree)]
    except UnexpectedInput as error:
        raise _explain(text, error) from None


def definitions(text: str) -> list[tuple[str, str]]:
    """Each name and what follows it, where that compares nothing. Of a text that has been read before."""
    found = []
    for match in re.finditer(r"[^;\n]+", _masked(text)):
        name, _, rest = match[0].rstrip().partition(":=")
        if rest and not re.search("[<>=≤≥&]", rest):
            start, middle = match.start(), match.start() + len(name) + 2
            found.append((text[start : start + len(name)].strip(), text[middle : middle + len(rest)].strip()))
    return found


def _masked(text: str) -> str:
    """Of the same length, with quoted names as underscores and comments as spaces."""
    return _OPAQUE.sub(lambda match: ("_" if match[0][0] == "`" else " ") * len(match[0]), text)


def span(node: Node) -> tuple[int, int]:
    """Where a node starts and ends in the text."""
    first = last = node
    while isinstance(first, Tree):
        first = next(child for child in first.children if child is not None)
    while isinstance(last, Tree):
        last = last.children[-1]
    return first.start_pos or 0, last.end_pos or 0


def _check_shape(text: str) -> None:
    limits = LIMITS.get()
    if len(text) > limits.characters:
        raise InputError(f"The hypotheses are longer than {limits.characters:,} characters.")
    plain = _OPAQUE.sub(lambda match: "_" * len(match[0]), text)
    if match := _DECIMAL_COMMA.search(plain):
        meant = match[0].replace(",", ".")
        message = f"Write decimals with a point: {meant}. In a list, put a space after the comma."
        raise InputError(message, Place.of(text, *match.span()))
    if match := re.search(rf"(?:[{MINUS}+]\s*){{4}}", plain):
        raise InputError("There are too many signs in a row here.", Place.of(text, *match.span()))
    depth = 0
    for match in re.finditer("[()]", plain):
        depth += 1 if match[0] == "(" else -1
        if depth > limits.nesting:
            raise InputError(f"Brackets go more than {limits.nesting} deep here.", Place.of(text, *match.span()))


def _explain(text: str, error: UnexpectedInput) -> InputError:
    if isinstance(error, UnexpectedCharacters):
        start = error.pos_in_stream or 0
        fallback = f"“{error.char}” has no meaning here. If it is part of a name, put the name in backticks."
        return InputError(_HINTS.get(error.char, fallback), Place.of(text, start, start + 1))
    assert isinstance(error, UnexpectedToken)
    token = error.token
    start, end = span(token)
    if token.type in ("$END", "_SEPARATOR", "_AND", "RELATION"):
        before = _masked(text)[: end if token.type == "$END" else start].rstrip()
        statement = re.split("[;\n]", before)[-1]
        if statement.count("(") > statement.count(")") and not re.search(rf"[{MINUS}+*/(,]$", statement):
            bracket = before.rindex("(")
            return InputError("This bracket is not closed: add a ).", Place.of(text, bracket, bracket + 1))
        if statement.count("|") % 2:
            return InputError(_HINTS["|"], Place.of(text, before.rindex("|"), before.rindex("|") + 1))
        if token.type in ("$END", "_SEPARATOR"):
            last = len(before) - 1
            return InputError(f"A name or number is missing after “{before[last]}”.", Place.of(text, last, last + 1))
    fallback = f"A name or number is missing before “{token.strip()}”."
    if token.type == "RELATION" and text[start - 1 : start] in ("<", ">", "="):
        fallback = "Compare with <, > or =."
    return InputError(_HINTS.get(token, fallback), Place.of(text, start, end))
