"""Runs the R calls that results offer as cross-checks, and prints their Bayes factors beside ours."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from oddsmith.app.formatting import from_log
from oddsmith.app.gallery import FOLDER
from oddsmith.app.reports import crosscheck
from oddsmith.app.result import Result
from oddsmith.app.series.supposing import look_alike

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from helpers import groups, linear, record, t_test
from kinds import KINDS

# Each call that gives Bayes factors prints their logs, one a line.
RUNNER = """set.seed(1); summary <- identity
for (call in parse("cross-check.R")) {
  found <- withVisible(eval(call)); own <- found$value
  if (found$visible) cat(sprintf("log %f\\n", if (inherits(own, "bain")) log(na.omit(own$fit$BF.u))
    else if (inherits(own, "BF")) log(own$BFtu_confirmatory) else if (isS4(own)) own@bayesFactor$bf
    else log(own)), sep = "")
}"""
LINEAR = {
    "unsafe names": (
        {
            "model": groups([0, 0.3, 0.9], names=["=2+3", "50%_a", '<"b">']),
            "hypotheses": '`=2+3` < `50%_a` = `<"b">` - 0.5',
        },
        None,
    ),
    "two factors": ({"model": linear("len", "supp dose"), "hypotheses": "OJ > VC; OJ:high = VC:high"}, "tooth_growth"),
    "covariate": (
        {"model": linear("age14", "sex", "age8"), "hypotheses": "Female < Male & age8 > 0; Male = 27"},
        "orthodont",
    ),
    "mixed": (
        {"model": linear("age8 age14", "sex"), "hypotheses": "Male:age8 - Female:age8 = Male:age14 - Female:age14"},
        "orthodont",
    ),
    "slopes": (
        {
            "model": linear("Fertility", "", "Agriculture Catholic"),
            "hypotheses": "Agriculture = 0 < Catholic; intercept > 60",
        },
        "swiss",
    ),
    "standardized": (
        {
            "model": linear("Fertility", "", "Agriculture Catholic", standardize=True),
            "hypotheses": "Agriculture = Catholic",
        },
        "swiss",
    ),
    "one mean": ({"model": linear("weight"), "hypotheses": "weight = 5"}, "plant_growth"),
}
STUDIES = [{"model": t_test(2.39, 30, 40)}, {"model": t_test(1.2, 50, 45)}]
MORE = {
    "unequal variances": (
        {"model": linear("weight", "group", unequal_variances=True), "hypotheses": "trt1 = ctrl < trt2"},
        "plant_growth",
    ),
    "common effect": (
        {"model": {"kind": "studies", "studies": STUDIES, "combine": "common"}, "hypotheses": "delta = 0"},
        None,
    ),
    "factorial ANOVA": ({"model": linear("len", "supp dose"), "anova": {}}, "tooth_growth"),
    "all subsets": ({"model": linear("Fertility", "", "Agriculture Catholic"), "anova": {}}, "swiss"),
}


def ours(result: Result) -> list[float]:
    """Those that the call's first numbers are."""
    if test := result.test:
        return [test.log_bf_10, test.log_bf_plus_0, test.log_bf_minus_0]
    if result.studies:
        return [-result.hypotheses[0].log_bf_u]
    if result.anova:
        return sorted(model.log_bf for model in result.anova.models if model.terms)
    if result.particulars and result.particulars.independence:
        return list(vars(result.particulars.independence).values())
    return [row.log_bf_u for row in result.hypotheses]


def main() -> None:
    methods = ("fractional", "approximate")
    both = {
        f"{name}, {method}": (spec | {"method": method}, file)
        for name, (spec, file) in LINEAR.items()
        for method in methods
    }
    for name, (spec, file) in (KINDS | both | MORE).items():
        made = record(data=file and (FOLDER / f"{file}.csv").read_bytes(), **spec).part(0)
        if not (script := crosscheck.script(made)):
            print(f"{name:28}no call")
            continue
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "cross-check.R").write_text(script)
            if crosscheck.LOOK_ALIKE in script:
                Path(folder, crosscheck.LOOK_ALIKE).write_text(look_alike(made, None), "utf-8-sig")
            done = subprocess.run(["Rscript", "-e", RUNNER], cwd=folder, capture_output=True, text=True)
        own, theirs = ours(made.result), list(map(float, re.findall(r"^log (\S+)", done.stdout, re.M)))
        if made.result.anova:
            theirs = sorted(log for log in theirs if log)
        if done.returncode:
            print(f"{name:28}R stopped: {done.stderr[-300:]}")
        else:
            gap = np.abs(np.subtract(own, theirs[: len(own)])).max()
            print(f"{name:28}largest gap in a log {gap:.4f}  ", *map(from_log, own), flush=True)


if __name__ == "__main__":
    main()
