import math

import pandas as pd
import pytest
from helpers import correlation, groups, linear, run, simulated, t_test

from oddsmith.app.tables.studies import studies as pasted
from oddsmith.engine.errors import InputError

UNIT = {"family": "cauchy", "scale": 1}
FOUR = [t_test(t, n) for t, n in [(-0.15, 100), (2.39, 150), (2.42, 97), (2.43, 99)]]


def studies(models, combine="independent", **options):
    return {"kind": "studies", "studies": [{"model": model} for model in models], "combine": combine, **options}


def test_the_two_ways_can_disagree():
    product, common = (run(studies(FOUR, way), "delta = 0", prior=UNIT) for way in ("independent", "common"))
    assert math.exp(-product.hypotheses[0].log_bf_u) == pytest.approx(0.153, abs=5e-4)
    assert math.exp(-common.hypotheses[0].log_bf_u) == pytest.approx(19.35, abs=5e-3)
    assert product.studies == common.studies
    assert product.studies.columns[0].totals["common"][0] == pytest.approx(common.hypotheses[0].log_bf_u)


def test_a_product_is_that_of_the_single_results_under_each_prior():
    text, narrow = "delta = 0; delta > 0.1", {"family": "normal", "scale": 0.3}
    result = run(studies(FOUR, also_under=[narrow, UNIT]), text, prior=UNIT)
    assert [column.prior for column in result.studies.columns] == ["Cauchy(0, 1)", "normal(0, 0.3)"]
    for column, prior in zip(result.studies.columns, (UNIT, narrow), strict=True):
        assert column.studies == [[row.log_bf_u for row in run(model, text, prior=prior).rows] for model in FOUR]
    alone = [run(model, text, prior=UNIT).hypotheses[1] for model in FOUR]
    assert result.hypotheses[1].log_bf_c == pytest.approx(sum(row.log_bf_c for row in alone))


@pytest.mark.parametrize("way", ["independent", "common"])
def test_the_course_is_that_of_fewer_studies(way):
    def logs(models):
        return [row.log_bf_u for row in run(studies(models, way), "delta = 0; delta > 0").rows]

    course = run(studies(FOUR), "delta = 0; delta > 0").studies.courses[way]
    assert course.cumulative[1] == pytest.approx(logs(FOUR[:2]))
    assert course.leave_one_out[1] == pytest.approx(logs([FOUR[0], *FOUR[2:]]))
    assert [sum(own) for own in zip(*course.given_earlier, strict=True)] == pytest.approx(logs(FOUR[::-1]))


def test_updating_takes_each_posterior_as_the_next_prior():
    """With a normal prior and a very large first study, the posterior is normal too."""
    first, second, prior = t_test(3, 10**6), t_test(2, 5 * 10**5), {"family": "normal", "scale": 0.01}
    after = run(first, prior=prior).parameters[0]
    updated = {"family": "normal", "location": after.estimate, "scale": 0.001}
    assert (after.upper - after.lower) / 3.92 == pytest.approx(updated["scale"], rel=0.01)
    step = run(studies([first, second]), "delta = 0", prior=prior).studies.courses["common"].given_earlier[1]
    assert step[0] == pytest.approx(run(second, "delta = 0", prior=updated).hypotheses[0].log_bf_u, abs=0.002)


def share(client, spec, data=None):
    if data is not None:
        spec = {**spec, "dataset": client.post("/api/datasets", content=data.to_csv(index=False)).json()["id"]}
    return client.post("/api/analyses", json=spec).json()


@pytest.mark.parametrize("method", ["fractional", "encompassing"])
def test_linked_studies_with_a_common_effect_equal_all_their_rows_at_once(client, method):
    parts = [simulated(seed, outcomes=2, covariates=1)[:: 1 - 2 * (seed % 2)] for seed in range(3)]
    text, models = "a < b < c; a:y1 = b:y1", [linear("y1 y2", "g", "x1"), *[linear("y2 y1", "g", "x1")] * 2]
    links = [
        share(client, {"model": model, "hypotheses": text}, part) for model, part in zip(models, parts, strict=True)
    ]
    model = {"kind": "studies", "studies": [{"link": f"https://example.org{each['url']}"} for each in links]}
    made = share(client, {"model": {**model, "combine": "common"}, "method": method})
    whole = run(models[0], text, pd.concat(parts), method=method)
    assert [each["log_bf_u"] for each in made["result"]["hypotheses"]] == pytest.approx(
        [each.log_bf_u for each in whole.hypotheses], abs=0.003
    )
    assert links[0]["id"] not in client.get(made["url"] + ".json").text + client.get(made["url"]).text
    again = share(client, {"model": made["spec"]["model"], "hypotheses": "x1 > 0", "based_on": made["id"]})
    assert again["result"]["n"] == whole.n


def test_designs_may_differ_where_the_names_match():
    own = [
        {"model": groups([0, 0.5]), "hypotheses": "Up := a < b; Flat := a = b"},
        {"model": t_test(2, 30), "hypotheses": "Flat := delta = 0; Up := delta > 0"},
        {"model": correlation(0.3, 50), "hypotheses": "Up := rho > 0; Flat := rho = 0"},
    ]
    result = run({"kind": "studies", "studies": own})
    alone = [{row.name: row.log_bf_u for row in run(**study).rows} for study in own]
    assert [row.log_bf_u for row in result.rows] == pytest.approx(
        [sum(each[row.name] for each in alone) for row in result.rows]
    )
    assert "not alike" in result.studies.no_common


@pytest.mark.parametrize(
    ("model", "text", "words"),
    [
        (studies(FOUR[:1]), "delta = 0", "at least two studies"),
        (studies([*FOUR, FOUR[1]]), "delta = 0", "“Study 2” and “Study 5” have the very same statistics"),
        (studies([groups([0, 1]), groups([0, 1], names="xy")]), "a < b", "Study 2: Nothing is called “a”"),
        (studies([groups([0, 1]), groups([0, 1, 2])], "common"), "a < b", "not alike"),
        (studies([FOUR[0], t_test(1, 1)]), "delta = 0", "Study 2: A t test needs"),
        (studies(FOUR), "", "no hypotheses"),
        (
            {"kind": "studies", "studies": [{"model": FOUR[0]}, {"model": FOUR[1], "hypotheses": "A := delta > 0"}]},
            "delta > 0",
            "matched by name",
        ),
    ],
)
def test_refusals(model, text, words):
    with pytest.raises(InputError, match=words):
        run(model, text)


def test_links_are_looked_up_and_never_fetched(client):
    first = share(client, {"model": FOUR[0], "hypotheses": "delta = 0"})
    twin = share(client, {"model": FOUR[0], "hypotheses": "delta = 0", "prior": UNIT})
    for link, words in [
        ("https://example.org/r/" + "a" * 22, "not the link"),
        ("nonsense", "not the link"),
        (twin["url"], "very same"),
    ]:
        reply = share(client, {"model": {"kind": "studies", "studies": [{"link": first["url"]}, {"link": link}]}})
        assert words in reply["error"]["message"]


def test_typed_statistics_are_never_replaced_by_those_of_the_result_they_are_based_on(client):
    first = share(client, {"model": FOUR[0]})
    assert share(client, {"model": FOUR[1], "based_on": first["id"]})["result"]["test"]["sample"]["value"] == 2.39


def test_pasted_tables():
    assert pasted("Name\tt\tn\tn1\tn2\nA\t2,5\t30\t\t\nB\t-1,25\t40\t18\t22", True) == [
        {"label": "A", "model": t_test(2.5, 30)},
        {"label": "B", "model": t_test(-1.25, 18, 22)},
    ]
    means = "study, group, n, mean, sd\nA, x, 9, 1, 1\nA, y, 9, 2, 1\nB, y, 8, 3, 1\nB, x, 8, 1, 1"
    assert [group["name"] for group in pasted(means, True)[1]["model"]["groups"]] == ["x", "y"]
    assert run({"kind": "studies", "studies": pasted(means, False), "combine": "common"}, "x < y").n == 34
    with pytest.raises(InputError, match="“t” in row 3"):
        pasted("t, n\n2, 30\nlarge, 20", True)
