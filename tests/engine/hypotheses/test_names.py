from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith.engine.errors import InputError
from oddsmith.engine.hypotheses.reading import read
from oddsmith.engine.models.design import vocabulary
from oddsmith.engine.models.summary import Factor, Summary


def names(outcomes, factors, covariates=(), separate=False):
    design = [Factor(name, levels) for name, levels in factors.items()]
    return vocabulary(Summary(outcomes, design, list(covariates), *[np.empty(0)] * 3), separate)


def meaning(known, word):
    [row] = read(f"{word} > 0", known).hypotheses[0].constraints
    return {known.names[index]: float(weight) for index, weight in row.form.terms.items()}


def test_names_of_each_design():
    assert names(["y"], {"site": ["1", "2.5"]}).names == ["site1", "site2.5"]
    assert names(["y"], {}).names == ["y"]
    assert names(["y"], {}, ["age"]).names == ["intercept", "age"]
    assert names(["u", "v"], {}, ["age"]).names == ["intercept:u", "intercept:v", "age:u", "age:v"]
    assert names(["y"], {"g": ["p", "q r"]}, ["age"], True).names == ["p", "`q r`", "p:age", "`q r`:age"]


@pytest.mark.parametrize("word", ["OJ:low", "low:OJ", "oj:LOW", "suppOJ:doselow", "OJ : low:len", "low:OJ_on_len"])
def test_spellings_of_one_cell(word):
    assert meaning(names(["len"], {"supp": ["OJ", "VC"], "dose": ["low", "high"]}), word) == {"OJ:low": 1}


def test_a_left_out_factor_is_averaged_but_slopes_are_not():
    known = names(["u", "v"], {"g": ["p", "q"]}, ["age"], True)
    assert meaning(known, "u") == {"p:u": 0.5, "q:u": 0.5}
    assert meaning(known, "age_on_v") == {"p:age:v": 0.5, "q:age:v": 0.5}
    assert list(read("p > q:u", known).averages) == ["p"]


def test_a_name_never_matches_by_prefix():
    assert meaning(names(["y"], {}, ["x10", "x1"]), "x1") == {"x1": 1}


def test_a_level_that_starts_with_a_digit():
    assert meaning(names(["y"], {"dose": ["10mg", "20mg"]}), "10mg") == {"`10mg`": 1}


@pytest.mark.parametrize(
    ("factors", "text", "words"),
    [
        ({"dose": ["low", "high"], "stress": ["low", "high"]}, "low > 0", "doselow or stresslow"),
        ({"g": ["Control", "control"]}, "CONTROL > 0", "Control or control"),
        ({"g": ["a", "2a"]}, "2a > 0", "`2a` or 2\\*a"),
        ({"site": ["1", "2"]}, "1 < 2", "write site1 < site2"),
        ({"g": ["a", "b"]}, "a:b > 0", "No parameter has all the parts"),
    ],
)
def test_unclear_names_are_refused(factors, text, words):
    with pytest.raises(InputError, match=words):
        read(text, names(["y"], factors))


LABELS = st.one_of(
    st.sampled_from(
        ["and", "1", "-1", "1e3", "y", "g", "a:b", "`", "0,2", "#1", "a;b", "हिंदी", "x_on_y", "H1", "2y", "<b>"]
    ),
    st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=5),
)
LEVELS = st.lists(LABELS, min_size=2, max_size=3, unique_by=lambda text: normalize("NFC", text))


@given(LEVELS, LEVELS)
def test_every_shown_name_can_be_typed(first, second):
    known = names(["y"], {"g": first, "h": second})
    assert [meaning(known, name) for name in known.names] == [{name: 1} for name in known.names]
