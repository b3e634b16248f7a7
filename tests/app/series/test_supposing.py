import io
import json

import pandas as pd
import pytest
from helpers import METHODS, correlation, example, groups, linear, record, run, simulated, t_test

from oddsmith.app.cli import main
from oddsmith.app.series.supposing import look_alike, what_if
from oddsmith.engine.errors import InputError

DATA = simulated(2, cells=2, outcomes=2, covariates=1)
CASES = [
    *((groups([0, 0.3, 0.5], [12, 20, 31]), "a < b < c; a = b = c", None, {"method": method}) for method in METHODS),
    (linear("y1 y2", "g", "x1", separate_slopes=True), "a:x1 < b:x1; a = b", DATA, {}),
    (t_test(2.2, 14, 25), "delta = 0; delta > 0", None, {}),
    (correlation(0.3, 40, controlled=2), "rho > 0.1", None, {}),
]


def at(curve, value):
    return curve.log_bf_u[min(range(len(curve.values)), key=lambda index: abs(curve.values[index] - value))]


def logs(result):
    return pytest.approx([row.log_bf_u for row in result.hypotheses], abs=1e-6)


@pytest.mark.parametrize("vary", ["n", "differences", "variance"])
@pytest.mark.parametrize(("model", "text", "data", "options"), CASES)
def test_a_curve_passes_through_the_observed_result(model, text, data, options, vary):
    stored = record(model, text, data, **options)
    curve = what_if(stored, vary)
    assert 45 <= len(curve.values) <= 50
    assert curve.log_bf_u[curve.values.index(curve.actual)] == logs(stored.result)


def test_the_curves_are_analyses_of_such_data():
    stored, text = record(groups([1, 1.4], [10, 15], [1, 1.5]), "a = b; a < b"), "a = b; a < b"
    assert at(what_if(stored, "n"), 250) == logs(run(groups([1, 1.4], [100, 150], [1, 1.5]), text))
    assert at(what_if(stored, "differences"), 2) == logs(run(groups([1, 1.8], [10, 15], [1, 1.5]), text))
    assert at(what_if(stored, "variance"), 4) == logs(run(groups([1, 1.4], [10, 15], [2, 3]), text))
    assert at(what_if(record(t_test(2, 10), "delta = 0"), "n"), 100) == logs(run(t_test(2 * 10**0.5, 100), "delta = 0"))


def test_a_slope_is_varied_as_in_the_rows():
    model, slope = linear("y1", "g", "x1"), run(linear("y1", "g", "x1"), data=DATA).parameters[2].estimate
    doubled = DATA.assign(y1=DATA.y1 + slope * DATA.x1)
    assert at(what_if(record(model, "x1 = 0", DATA), "differences"), 2) == logs(run(model, "x1 = 0", doubled))


def test_konijns_null_passes_five_at_about_200():
    curve = what_if(record(groups([0, 0], [29, 43]), "a = b", method="encompassing"), "n")
    assert 170 < next(n for n, (log,) in zip(curve.values, curve.log_bf_u, strict=True) if log > 1.6094) < 220


def test_look_alike_rows_have_exactly_the_descriptives():
    rows = pd.read_csv(io.StringIO(look_alike(record(linear("y1 y2", "g", "x1"), "a < b", DATA), 301)))
    assert len(rows) == 301
    for statistic in ("mean", "cov"):
        made, given = (getattr(own.groupby("g")[["y1", "y2", "x1"]], statistic)() for own in (rows, DATA))
        assert made.to_numpy() == pytest.approx(given.to_numpy())


def test_look_alike_rows_give_the_same_t_test():
    paired = {"kind": "t_test", "outcomes": ["drug2"], "paired_with": ["drug1"]}
    two = {"kind": "t_test", "outcomes": ["outcome"], "factor": "group"}
    for stored, model in [(record(paired, data=example("sleep")), paired), (record(t_test(-2, 9, 14)), two)]:
        again = run(model, data=look_alike(stored, None).encode())
        assert again.test.log_bf_plus_0 == pytest.approx(stored.result.test.log_bf_plus_0)


def test_look_alike_rows_hold_no_formula_and_no_ones_data():
    assert "\n'=2+3," in look_alike(record(groups([0, 1], names=["=2+3", "b"])), None)
    with pytest.raises(InputError, match="give away"):
        look_alike(record(linear("y", "g"), data=b"y,g\n1,a\n2,a\n1,b\n3,b\n4,b"), None)
    with pytest.raises(InputError, match="at least 4 rows"):
        look_alike(record(linear("y1 y2", "g", "x1"), data=DATA), 6)


def test_through_the_api_and_the_command_line(client, tmp_path, capsys):
    spec = {"model": groups([0, 0.4]), "hypotheses": "a < b"}
    made = client.post("/api/analyses", json=spec).json()
    (tmp_path / "spec.json").write_text(json.dumps(spec))
    assert main(["run", str(tmp_path / "spec.json"), "--what-if", "variance"]) == 0
    assert (
        json.loads(capsys.readouterr().out)["what_if"]
        == client.get(f"/api/analyses/{made['id']}/what-if?vary=variance").json()
    )
    assert main(["run", str(tmp_path / "spec.json"), "--look-alike", "30"]) == 0
    assert capsys.readouterr().out == client.get(made["url"] + "/look-alike.csv?n=30").content.decode("utf-8-sig")
