import json
import math
import time

import numpy as np
import pytest
from calls import begin, simulation
from helpers import METHODS, groups, run, t_test
from pydantic_core import to_jsonable_python

from oddsmith.app import analysis
from oddsmith.app.result import Prepared
from oddsmith.app.series import planning
from oddsmith.app.spec import parse_spec
from oddsmith.engine.errors import InputError
from oddsmith.engine.models import reshaping
from oddsmith.engine.models.summary import Factor, summarise

THREE = groups([0, 0.4, 0.8], sd=[1, 1, 1.3])
MIXED = {
    "kind": "summary",
    "outcomes": ["pre", "post"],
    "groups": [
        {"name": name, "mean": [0, rise], "sd": [1, 1.2], "correlations": 0.6}
        for name, rise in [("a", 0.1), ("b", 0.7)]
    ],
}


def plan(assumed, **options):
    return {"kind": "plan", "assumed": assumed, **options}


def effect(delta, groups=2):
    return {"kind": "effect", "delta": delta, "groups": groups}


def assert_agrees(outlook, logs, simulations):
    """In both chances and in the median, within sampling error."""
    spread = math.sqrt(1 / len(logs) + 1 / simulations)
    for chance, found in [
        (outlook.reached, logs >= math.log(3)),
        (outlook.misleading, logs <= -math.log(3)),
        (0.5, logs < outlook.log_bf[2]),
    ]:
        assert found.mean() == pytest.approx(chance, abs=3 * math.sqrt(chance * (1 - chance)) * spread + 0.004)


@pytest.mark.parametrize(
    ("assumed", "text", "method", "simulations"),
    [
        (THREE, "a < b < c; a = b = c", "fractional", 4000),
        (THREE, "a < b < c", "approximate", 4000),
        (THREE, "a < b; a = b", "encompassing", 4000),
        (MIXED, "b:post - b:pre > a:post - a:pre; b:post - b:pre = a:post - a:pre", "fractional", 4000),
        (MIXED, "b:post > (a:post, b:pre); a:post = b:post", "fractional", 400),
    ],
)
def test_a_plan_agrees_with_analysing_simulated_rows(assumed, text, method, simulations):
    outcomes, cells = assumed.get("outcomes", ["y"]), assumed["groups"]
    factor = Factor("g", [cell["name"] for cell in cells]), np.arange(len(cells)).repeat(12)
    spec = parse_spec(
        {"model": {"kind": "linear", "outcomes": outcomes, "factors": ["g"]}, "hypotheses": text, "method": method}
    )
    rng, logs, mixing = np.random.default_rng(5), [], np.linalg.cholesky(0.6 + 0.4 * np.eye(len(outcomes)))
    for _ in range(400):
        rows = np.vstack(
            [cell["mean"] + cell["sd"] * (rng.normal(size=(12, len(outcomes))) @ mixing.T) for cell in cells]
        )
        first, *second = analysis.analyse(
            spec, Prepared(summarise(dict(zip(outcomes, rows.T, strict=True)), [factor], {}))
        ).result.hypotheses
        logs.append(first.log_bf_u - second[0].log_bf_u if second else first.log_bf_c)
    found = run(plan(assumed, sizes=[12], evidence=3, simulations=simulations), text, method=method).plan
    assert_agrees(found.outlooks[0], np.array(logs), simulations)


@pytest.mark.parametrize(("delta", "first"), [(0.5, "Alternative"), (0, "H1")])
def test_a_planned_t_test_agrees_with_simulated_rows(delta, first):
    rows = np.random.default_rng(3).normal(size=(500, 2, 20))
    statistics = (rows[:, 0].mean(axis=1) + delta - rows[:, 1].mean(axis=1)) / np.sqrt(
        rows.var(axis=2, ddof=1).sum(axis=1) / 20
    )
    logs = np.array([run(t_test(t, 20, 20), "delta = 0").test.log_bf_10 for t in statistics.tolist()])
    found = run(plan(effect(delta), sizes=[20], evidence=3), "delta = 0").plan
    assert found.first == first
    assert_agrees(found.outlooks[0], logs if delta else -logs, 10_000)


ONE_OUTCOME = [
    (groups([0, 0.2, 0.4, 0.5]), "a < b < c < d"),
    (groups([0, 0.2, 0.4, 0.5]), "(a, b) < (c, d); a = b < c + 0.1"),
    (groups([0, 0.1]), "|a - b| < 0.3"),
    (groups([100, 102, 104], sd=[1, 1, 2]), "a < b < c; a = b = c"),
]
CHANGES = "0 < a:post - a:pre < b:post - b:pre; a:post = a:pre"


@pytest.mark.parametrize("size", [3, 15])
@pytest.mark.parametrize(
    ("assumed", "text", "method"),
    [
        *((*each, method) for each in ONE_OUTCOME for method in METHODS),
        (MIXED, CHANGES, "fractional"),
        (MIXED, CHANGES, "approximate"),
        ({**MIXED, "unequal_variances": True}, CHANGES, "approximate"),
        ({**THREE, "unequal_variances": True}, "a < b < c; a = b = c", "approximate"),
    ],
)
def test_bayes_factors_in_batches_match_those_of_the_engine(assumed, text, method, size):
    spec = parse_spec({"model": plan(assumed), "hypotheses": text, "method": method, "prior_width": 1.5})
    studies, rng = planning._studies(spec, Prepared()), np.random.default_rng(1)
    model, (means, scatters) = studies.model(size), reshaping.simulated(studies.assumed.summary, size, 60, rng)
    gaps = studies.together(model, means, scatters, rng) - [
        studies.alone(model, *each) for each in zip(means, scatters, strict=True)
    ]
    assert abs(gaps.mean()) < 0.02 and gaps.std() < 0.08


def test_the_sufficient_size_has_the_wanted_chance():
    found = run(plan(effect(0.4, 1), chance=0.9), "delta > 0; delta = 0").plan
    assert found.sufficient_range[0] <= found.sufficient <= found.sufficient_range[1]
    [there] = run(plan(effect(0.4, 1), sizes=[found.sufficient], seed=2), "delta > 0; delta = 0").plan.outlooks
    assert there.reached == pytest.approx(0.9, abs=0.015)
    assert run(plan(effect(0.1), sizes=[10, 20]), "delta = 0").plan.sufficient is None


def test_the_true_hypothesis_is_the_one_to_find():
    def result(text):
        return run(plan(THREE, sizes=[20], simulations=100), text)

    assert [result(text).plan.first for text in ("a = b; a < b", "a < b; a < b < c", "a > b")] == ["H2", "H2", "not H1"]
    assert "Neither" in result("a = b; a > b").notes[0]


@pytest.mark.parametrize(
    ("model", "text", "words"),
    [
        (
            plan(
                {
                    **MIXED,
                    "outcomes": list("xyz"),
                    "groups": [{"name": "a", "mean": [0] * 3, "sd": [1] * 3, "correlations": -0.9}],
                }
            ),
            "x < y",
            "No data can have the correlations",
        ),
        (plan(THREE), "", "Type the two hypotheses"),
        (plan(THREE), "a < b; b > a", "say the same"),
        (plan(MIXED, sizes=[2]), "a < b", "too small"),
        (plan(THREE, simulations=10**7), "a < b", "simulations"),
        ({"kind": "plan"}, "a < b", "either"),
    ],
)
def test_refusals(model, text, words):
    with pytest.raises(InputError, match=words):
        run(model, text)


def test_two_workers_give_the_digits_of_one_process_also_from_a_link(client):
    options, text = {"sizes": [10, 30], "simulations": 6000, "seed": 7}, "a < b < c; a = b = c"
    link = client.post("/api/analyses", json={"model": THREE}).json()["url"]
    expected = json.loads(json.dumps(to_jsonable_python(run(plan(THREE, **options), text).plan.outlooks)))
    for start in ({"assumed": THREE}, {"link": link}):
        made = client.post("/api/analyses", json={"model": {"kind": "plan", **start, **options}, "hypotheses": text})
        found = made.json()["result"]["plan"]["outlooks"]
        assert [each["reached"] for each in found] == [each["reached"] for each in expected]
        assert found == expected or "link" in start


def test_a_long_plan_shows_progress_and_only_its_sender_can_cancel_it(client):
    made = begin(client, simulation(100_000))
    address = f"/api/analyses/{made['id']}"
    for _ in range(600):
        if (state := client.get(address).json())["progress"]:
            break
        time.sleep(0.1)
    assert 0 < state["progress"] < 1 and "cancel" not in state
    assert client.post("/api/analyses", json={"model": THREE, "hypotheses": "a < b"}).status_code == 201
    assert client.post(f"{address}/cancel?secret=guess").status_code == 404
    assert client.post(made["cancel"]).status_code == 204
    assert "cancelled" in client.get(address).json()["error"]["message"]
