"""Hypotheses as they are written for bain 0.2.11 and BFpack 1.6.0, and those programs' answers where they are exact."""

import math

import pytest
from helpers import example, linear, run


@pytest.mark.parametrize(
    ("name", "model", "text", "options", "expected"),
    [
        (  # bain(lm(Fertility ~ Agriculture + Education + Catholic), ..., standardize = TRUE)
            "swiss",
            linear("Fertility", "", "Agriculture Education Catholic", standardize=True),
            "Education = Agriculture; Agriculture = 0 & Catholic > 0",
            {"method": "approximate"},
            [0.0008723311613, 0.1053380783500],
        ),
        (  # bain(lm(weight ~ 0 + group), ..., fraction = 2)
            "plant_growth",
            linear("weight", "group"),
            "groupctrl=grouptrt1=grouptrt2; 2grouptrt1 = groupctrl+grouptrt2; (groupctrl,grouptrt1)=5",
            {"method": "approximate", "fraction": 2},
            [0.03929531612, 0.08446793141, 1.12478581075],
        ),
        (  # BF(lm(cbind(age8, age10) ~ 0 + sex), ..., BF.type = "AFBF")
            "orthodont",
            linear("age8 age10", "sex"),
            "sexMale_on_age8=sexFemale_on_age8; sexMale_on_age8<sexMale_on_age10",
            {},
            [1.16917363159, 1.91555780276],
        ),
    ],
)
def test_the_peers_hypotheses_run_unchanged(name, model, text, options, expected):
    result = run(model, text, example(name), **options)
    assert [math.exp(each.log_bf_u) for each in result.hypotheses] == pytest.approx(expected, rel=1e-8)
