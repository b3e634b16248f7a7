"""The calls' wording. benchmarks/crosscheck.py runs them in R."""

import pytest
from helpers import example, groups, linear, record, t_test

from oddsmith.app.reports.crosscheck import script


@pytest.mark.parametrize(
    ("options", "call"),
    [
        ({}, 'BFpack::BF(fit, hypothesis = "cellctrl > celltrt1 & 2*cellctrl + 0.25 = celltrt2", BF.type = "AFBF")'),
        ({"method": "approximate", "fraction": 2}, '2*cellctrl + 0.25 = celltrt2", fraction = 2)'),
        ({"anova": {"fixed": 0.3}}, "BayesFactor::generalTestBF(weight ~ group, data, rscaleFixed = 0.3,"),
    ],
)
def test_a_linear_model(options, call):
    text = script(
        record(linear("weight", "group"), "trt1 < ctrl & 2ctrl + 1/4 = trt2", example("plant_growth"), **options)
    )
    assert call in text and "fit <- lm(weight ~ 0 + cell, data)" in text


def test_a_t_test_has_its_sizes_and_scale():
    text = script(record(t_test(-2.1, 29, 43), prior={"family": "cauchy", "scale": 0.43}))
    assert "t <- c(-2.1)\nn1 <- c(29)\nn2 <- c(43)" in text and "nullInterval = c(0, Inf), rscale = 0.43" in text


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (groups([0, 1]), {"method": "encompassing"}),
        (groups([0, 1]), {"prior_width": 2}),
        (groups([0, 1], n=2), {}),
        (t_test(2, 20), {"prior": {"family": "normal", "scale": 1}}),
        (t_test(2, 20), {"prior": {"family": "cauchy", "scale": 1, "location": 0.3}}),
    ],
)
def test_no_call_is_offered_that_would_give_other_numbers(model, options):
    assert script(record(model, "a = b" if model["kind"] == "summary" else "delta = 0", **options)) is None
