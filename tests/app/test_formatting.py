import math

import pytest

from oddsmith.app import formatting
from oddsmith.engine.evidence.estimation import Estimate


@pytest.mark.parametrize(
    ("log", "text"),
    [
        (0, "1.00"),
        (math.log(29.51), "29.5"),
        (math.log(9.9996), "10.0"),
        (math.log(12345), "12,300"),
        (math.log(0.00123), "0.00123"),
        (math.log(1.2) + 363 * math.log(10), "1.20 × 10³⁶³"),
        (-4000 * math.log(10), "1.00 × 10⁻⁴⁰⁰⁰"),
    ],
)
def test_bayes_factors_of_any_size(log, text):
    assert formatting.from_log(log) == text


def test_a_probability_never_prints_as_certain():
    assert [formatting.probability(value) for value in (1e-9, 0.25, 1 - 1e-9)] == ["< 0.001", "0.250", "> 0.999"]


def test_estimates_keep_the_decimals_that_their_interval_warrants():
    estimates = [
        Estimate("a", 1e9 + 0.123, 1e9 - 0.5, 1e9 + 0.75),
        Estimate("b", -0.001, -0.4, 0.4),
        Estimate("c", 2e-4, 1e-4, 3e-4),
    ]
    rounding = formatting.Rounding([estimates[0], *estimates])
    assert [rounding.point(each) for each in estimates] == ["1000000000.12", "0.00", "0.000200"]
