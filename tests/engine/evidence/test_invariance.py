"""What must not change a Bayes factor."""

from dataclasses import replace

import pytest
from helpers import METHODS, groups, linear, log_bfs, run, simulated

TEXT = "a < b < c < d; a = b < d & c > a; a + b < 2c"
DESIGNS = [
    (linear("y1", "g"), TEXT),
    (linear("y1", "g", "x1 x2"), TEXT),
    (linear("y1 y2", "g"), "a:y1 < b:y1 < b:y2 < d:y2; a:y2 - a:y1 = d:y2 - d:y1"),
    (linear("y1", "", "x1 x2"), "x1 > x2 > 0; x1 = 0"),
]
DATA = simulated(7, cells=4, outcomes=2, covariates=2)
NUMBERS = ["y1", "y2", "x1", "x2"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("model", "text"), DESIGNS)
class TestTheData:
    def test_the_same_input_gives_the_same_digits(self, model, text, method):
        first, second = (replace(run(model, text, DATA, method=method), seconds=0) for _ in range(2))
        assert first == second

    def test_row_order(self, model, text, method):
        expected = run(model, text, DATA, method=method)
        within = DATA.sample(frac=1, random_state=1).sort_values("g", kind="stable")
        assert log_bfs(run(model, text, within, method=method)) == pytest.approx(log_bfs(expected), abs=1e-6)
        # Reversing the groups reorders the parameters, and with them the sampler's points.
        error = max(max(row.log_bf_error, row.log_bf_c_error) for row in expected.rows)
        assert log_bfs(run(model, text, DATA[::-1], method=method)) == pytest.approx(
            log_bfs(expected), abs=6 * error + 1e-9
        )

    def test_renaming(self, model, text, method):
        renamed = run(model, text.replace("a", "zulu"), DATA.replace("a", "zulu"), method=method)
        assert log_bfs(renamed) == log_bfs(run(model, text, DATA, method=method))

    @pytest.mark.parametrize(("factor", "shift"), [(1e-6, 0), (3e7, 0), (1, 1e9)])
    def test_rescaling_and_shifting(self, model, text, method, factor, shift):
        moved = DATA.assign(**{name: DATA[name] * factor + shift for name in NUMBERS})
        expected = log_bfs(run(model, text, DATA, method=method))
        assert log_bfs(run(model, text, moved, method=method)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("a = b = c", "a=b & b=c & a=c"),
        ("a < b < c; a = b", "a < b & b < c & a < c; a = b & 2b = 2a"),
        ("1/2*a < b + c", "0.5*a < b + c"),
        ("a > 1; a = 2", "a > 1 & a > -5; a = 2"),
        ("a = b > c; b - c > 1", "a = b & a > c; b - c > 1"),
    ],
)
def test_logically_equal_hypotheses_give_equal_numbers(first, second, method):
    model = groups([0.1, 0.4, 0.5], [12, 20, 31])
    assert log_bfs(run(model, first, method=method)) == log_bfs(run(model, second, method=method))


@pytest.mark.parametrize("method", METHODS)
def test_the_complement_of_a_shifted_problem(method):
    shifted = run(groups([100.3, 100.1]), "a>100; b>100", method=method)
    assert log_bfs(shifted) == pytest.approx(log_bfs(run(groups([0.3, 0.1]), "a>0; b>0", method=method)), abs=1e-8)
    assert shifted.complement.log_complexity == pytest.approx(-1.3862944)
