import math

import pytest
from helpers import groups, log_bfs, run
from scipy import stats

from oddsmith.engine.errors import InputError

MODEL = {
    "kind": "estimates",
    "names": ["u", "v"],
    "values": [0.4, 0.1],
    "covariance": [[0.02, 0.005], [0.005, 0.03]],
    "n": 120,
}


def test_the_bayes_factor_is_a_ratio_of_normal_densities():
    expected = stats.norm(0.3, 0.2).pdf(0) / stats.norm(0, 0.2 * math.sqrt(120 / 2)).pdf(0)
    assert run(MODEL, "u = v", fraction=2).hypotheses[0].log_bf_u == pytest.approx(math.log(expected))


def test_estimates_of_equal_groups_give_their_approximate_result():
    model = {**MODEL, "names": ["a", "b"], "covariance": [[1 / 60, 0], [0, 1 / 60]]}
    assert log_bfs(run(model, "a = b; a > b")) == pytest.approx(
        log_bfs(run(groups([0.4, 0.1], 60), "a = b; a > b", method="approximate"))
    )


@pytest.mark.parametrize("names", [["f=~x1", "y~x"], ["x1~~x2", "y~1"], ["a:b", "a"], ["(Intercept)", "b[1]"]])
def test_names_from_other_programs_can_be_typed_as_shown(names):
    shown = [each.name for each in run({**MODEL, "names": names}).parameters]
    assert [name.strip("`") for name in shown] == names
    assert log_bfs(run({**MODEL, "names": names}, " > ".join(shown))) == log_bfs(run(MODEL, "u > v"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"covariance": [[1, 2], [2, 1]]}, "not positive definite from “v”"),
        ({"covariance": [[1, 0.2], [0.1, 1]]}, "covariances of “u” and “v” differ"),
        ({"covariance": [[1, 0], [0, 0]]}, "variance of “v”"),
        ({"values": [1]}, "2 names need 2 estimates"),
        ({"names": ["u", "u"]}, "“u” is there twice"),
    ],
)
def test_refusals(change, words):
    with pytest.raises(InputError, match=words):
        run({**MODEL, **change}, "u > 0")


def test_only_the_approximate_method_applies():
    with pytest.raises(InputError, match="only be analysed with the approximate method"):
        run(MODEL, "u > 0", method="fractional")
