import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith.engine.errors import InputError
from oddsmith.engine.hypotheses.centre import centre
from oddsmith.engine.hypotheses.grammar import definitions
from oddsmith.engine.hypotheses.names import Parameter, Part, Vocabulary
from oddsmith.engine.hypotheses.reading import read

NAMES = Vocabulary([Parameter((Part("g", (name,)),)) for name in ["a", "b", "c", "d", "x10", "low dose"]])


def region(text):
    return read(text, NAMES).hypotheses[-1].region


def test_a_chain_becomes_its_rows():
    found = region("a = b < c + 2")
    assert found.equalities == 1
    assert found.rows[:, :3].tolist() == [[1, -1, 0], [0, -1, 1]]
    assert found.values.tolist() == [0, -2]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("a < b < c", "c > b and b > a"),
        ("a < b < c", "a < b & b < c & a < c & a < b"),
        ("a = b = c", "a=b & b=c & a=c"),
        ("a = b > c", "b = a & a > c & b > c"),
        ("a = b", "a = b & a >= b"),
        ("a > 1", "a > 1 & a > 0 & 2a > -5"),
        ("a > 0 & b > 0", "a > 0 & b > 0 & a + 3b > -1"),
        ("1/2*a > b", "0.5*a > b"),
        ("1/2a > b", "a/2 > b"),
        (".5a > b", "a > 2 b"),
        ("0.1a + 0.2a > b", "0.3a > b"),
        ("2(a - b) > 1e-3", "a > b + 0.0005"),
        ("(a + b)/2 - c > 2*(d - a)", "5a + b > 2c + 4d"),
        ("(a, b) > (c, d) > 0", "a > c & a > d & b > c & b > d & c > 0 & d > 0"),
        ("(a, b) - c > 1", "a > c + 1 & b > c + 1"),
        ("|a - b| < 0.2", "-0.2 < a - b < 0.2"),
        ("0.2 > |a - b|", "|b - a| < 0.2"),
        ("a ≤ b & c ≥ d & a == 1", "a <= b & c >= d & a = 1"),
        ("a − b > –1", "a - b > -1"),
        ("A < B", "a < b"),
        ("`low dose` > `a`", "a < `Low Dose`"),
        ("rise := b - a; rise > 0", "a < b"),
        ("A := a < b\nC := A & b < c  # a comment; a > b", "a < b < c"),
        ("a < b; H1 & b < c", "a < b < c"),
        ("a < b &\n b < c", "a < b < c"),
        ("a < b\r\n\r\n;b < c;", "b < c"),
    ],
)
def test_logically_equal_hypotheses_reduce_alike(first, second):
    assert region(first).key == region(second).key


@pytest.mark.parametrize(
    ("text", "line", "column", "words"),
    [
        ("a < x1", 1, 5, "Did you mean x10"),
        ("a < b\nb < zzz", 2, 5, "The names are a, b, c"),
        ("a * b > 0", 1, 1, "product of parameters"),
        ("1 / a > 0", 1, 1, "Dividing by a parameter"),
        ("a / 0 > 0", 1, 1, "divides by zero"),
        ("a=b & a>b", 1, 7, "“a > b” contradicts “a = b”"),
        ("d > 0 & a < b < c < a", 1, 17, "contradicts “a < b” and “b < c”"),
        ("a = 1 & a = 2", 1, 9, "contradicts"),
        ("a > 1e9 & a < 1e9", 1, 11, "contradicts"),
        ("a >= b & b >= a", 1, 10, "For equality, write ="),
        ("|a| < -1", 1, 1, "contradicts"),
        ("a > a", 1, 1, "can never hold"),
        ("a = a", 1, 1, "always true"),
        ("1 < 2", 1, 1, "only numbers"),
        ("a > 0,2", 1, 5, "with a point: 0.2"),
        ("(a + 0,5) > b", 1, 6, "with a point: 0.5"),
        ("a, b > c", 1, 2, "needs brackets"),
        ("a <", 1, 3, "missing after “<”"),
        ("a < b &", 1, 7, "missing after “&”"),
        ("< a", 1, 1, "missing before"),
        ("a => b", 1, 4, "Compare with"),
        ("(a + b > c", 1, 1, "not closed"),
        ("a) > c", 1, 2, "closes nothing"),
        ("a", 1, 1, "Compare this"),
        ("a b > 0", 1, 1, "missing between"),
        ("low dose > a", 1, 1, "`low dose`"),
        ('"low dose" > a', 1, 1, "backticks, not quotes"),
        ("`low dose > a", 1, 1, "never closed"),
        ("a > b or c > d", 1, 5, "separate hypotheses"),
        ("a != b", 1, 3, "Not equal"),
        ("|a - b| > 1", 1, 1, "two hypotheses"),
        ("a := b - c", 1, 1, "already means something"),
        ("K := a < b; K < c", 1, 13, "is a hypothesis"),
        ("a > 1e999999999", 1, 5, "out of range"),
        ("(" * 60 + "a" + ")" * 60 + " > 0", 1, 51, "deep"),
        ("__import__('os') > 0", 1, 12, "backticks"),
    ],
)
def test_mistakes_have_a_place_and_a_way_out(text, line, column, words):
    with pytest.raises(InputError) as caught:
        read(text, NAMES)
    assert words in caught.value.message
    assert (caught.value.place.line, caught.value.place.column) == (line, column)


def test_a_narrow_range_far_from_zero_is_no_contradiction():
    assert len(region("1e9 < a < 1e9 + 0.01")) == 2


def test_hypotheses_are_numbered_around_given_names():
    assert [each.name for each in read("a < b; H1 := b < c; c < d", NAMES).hypotheses] == ["H2", "H1", "H3"]


def test_definitions_are_found_without_parsing():
    text = "`x;y` := a - `low dose` # or := this\nA := `x;y` > 0; s:=b+c\nB := A &\n s > 0"
    assert len(read(text, NAMES).hypotheses) == 2
    assert definitions(text) == [("`x;y`", "a - `low dose`"), ("s", "b+c")]


TOKENS = [*"ab12<>=&;()|,+-*/ `#:.e\n", ":=", "and", "H1", "0", "≤"]


@given(st.lists(st.lists(st.sampled_from(TOKENS), max_size=12).map("".join), min_size=30, max_size=30))
def test_any_text_is_read_or_refused_at_a_place_in_it(texts):
    for text in texts:
        try:
            assert all(np.isfinite(each.region.rows).all() for each in read(text, NAMES).hypotheses)
        except InputError as error:
            assert 1 <= error.place.column <= len(text.split("\n")[error.place.line - 1]) + 1


@pytest.mark.parametrize(
    ("text", "row", "value", "on_boundaries"),
    [
        ("a > 3; a - b = 1", [0, 1], 2, True),
        ("0 < a - b < 1", [1, -1], 0.5, False),
        ("a > 0; a > 1; a > 10", [1, 0], 5, False),
        ("a = 1; 0 < a < 10", [1, 0], 1, False),
        ("a = b = c; 0 < a - b < 1", [1, -1], 0, False),
    ],
)
def test_the_priors_centre(text, row, value, on_boundaries):
    found = centre([each.region for each in read(text, NAMES).hypotheses])
    assert found.point[:2] @ row == pytest.approx(value, abs=1e-12)
    assert found.on_boundaries == on_boundaries
