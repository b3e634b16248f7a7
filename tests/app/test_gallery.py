"""What the examples say of their numbers is true of the numbers that they compute."""

import math
import re

import numpy as np
import pytest

from oddsmith.app.formatting import from_log
from oddsmith.app.gallery import EXAMPLES


def opened(client, name):
    address = client.post(f"/examples/{name}").headers["location"]
    link = re.search(r'href="(/r/[\w-]+)"', client.post(f"{address}/share", data=EXAMPLES[name].form).text)[1]
    return client.get(f"{link}.json").json()


def bayes_factors(client, name):
    return [math.exp(row["log_bf_u"]) for row in opened(client, name)["result"]["hypotheses"]]


@pytest.mark.parametrize("name", EXAMPLES["table4_1"].siblings)
def test_table_4_is_within_5_percent_of_print(client, name):
    printed = float(re.search(r"prints ([\d.]+)", EXAMPLES[name].reading)[1])
    assert bayes_factors(client, name) == [pytest.approx(printed, rel=0.05)]


def test_the_boys(client):
    figures = [from_log(math.log(each)) for each in bayes_factors(client, "boys_synthetic")]
    assert "they get {}, {} and {},".format(*figures) in EXAMPLES["boys_synthetic"].reading


def test_konijns_null_result_and_its_curve(client):
    made = opened(client, "konijn")
    curve = client.get(f"/api/analyses/{made['id']}/what-if").json()
    assert f"can: {from_log(made['result']['hypotheses'][0]['log_bf_u'])}, as printed" in EXAMPLES["konijn"].reading
    assert np.interp(math.log(5), np.ravel(curve["log_bf_u"]), curve["values"]) == pytest.approx(200, abs=10)


def test_bem_under_both_priors(client):
    own, wide = opened(client, "bem")["result"]["studies"]["columns"]
    for null, alternative in (own["totals"]["independent"], wide["totals"]["independent"], own["studies"][8]):
        assert f" {from_log(alternative - null)}" in EXAMPLES["bem"].reading


def test_what_the_others_claim(client):
    test = opened(client, "williams")["result"]["test"]
    assert test["log_bf_plus_minus"] > test["log_bf_plus_0"] + 1 and test["prior"]["name"] == "Cauchy(0, 0.43)"
    dose, juice, same = bayes_factors(client, "tooth_growth")
    assert 1.95 < juice / dose < 2.005 and same < 1
    growth, steady = bayes_factors(client, "orthodont")
    assert steady > growth > 1
