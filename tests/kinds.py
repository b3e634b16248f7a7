"""One analysis of each kind, as (spec, the example file that it needs)."""

from helpers import contingency, correlation, groups, linear, proportions, t_test

_STUDIES = [{"label": "Pilot", "model": t_test(2.39, 150)}, {"label": "Main", "model": t_test(2.42, 97)}]
_PLANTS = "trt1 < ctrl < trt2; trt1 = ctrl = trt2"
_ESTIMATES = {"names": ["warmth", "control"], "values": [0.42, 0.18], "covariance": [[0.0064, 0.001], [0.001, 0.0081]]}
_KEEP = {"step": "filter", "column": "len", "keep": ">", "value": "5"}


def _of(model, hypotheses, file=None, **more):
    return {"model": model, "hypotheses": hypotheses, **more}, file


KINDS = {
    "groups": _of(linear("weight", "group"), _PLANTS, "plant_growth", estimate_under="H1", prior_weights={"H2": 2}),
    "first look": _of(linear("len", "supp dose"), "", "tooth_growth", steps=[_KEEP]),
    "repeated": _of(linear("age8 age10 age12"), "age8 < age10 < age12", "orthodont", method="approximate"),
    "regression": _of(
        linear("Fertility", "", "Education Catholic", standardize=True), "Education < 0 < Catholic", "swiss"
    ),
    "summary": _of(groups([0, 0.4, 0.5]), "a < b < c; |b - c| < 0.2", method="encompassing", prior_width=2),
    "estimates": _of({"kind": "estimates", **_ESTIMATES, "n": 120}, "warmth > control > 0; warmth = control"),
    "anova": _of(linear("age8 age14", "sex"), "", "orthodont", anova={}),
    "t test": _of(t_test(2.1, 29, 43), "Null := delta = 0"),
    "t tests": _of(
        {"kind": "t_test", "outcomes": ["age8", "age14"], "factor": "sex"}, "delta = 0; delta < 0", "orthodont"
    ),
    "correlation": _of(correlation(0.33, 72), "rho > 0"),
    "proportions": _of(proportions((4, 40), (11, 41)), "a < b; a = b"),
    "table": _of({"kind": "table", "outcome": "eyes", "factors": ["hair"]}, "black:blue < blond:blue", "hair_and_eyes"),
    "typed table": _of(contingency([[12, 7, 3], [5, 9, 11]]), "a:z < b:z"),
    "variances": _of(
        {"kind": "variances", "outcome": "breaks", "factors": ["tension"]},
        "low > high; low = medium = high",
        "warpbreaks",
    ),
    "correlations": _of(
        {"kind": "correlations", "variables": ["Fertility", "Education", "Catholic"]},
        "Fertility:Education < 0",
        "swiss",
    ),
    "logistic": _of(
        {"kind": "regression", "family": "logistic", "outcome": "survived", "factors": ["class"]},
        "third = crew < first",
        "titanic",
    ),
    "studies": _of(
        {"kind": "studies", "studies": _STUDIES, "also_under": [{"family": "cauchy", "scale": 1}]}, "delta = 0"
    ),
    "plan": _of({"kind": "plan", "assumed": groups([0, 0.5]), "sizes": [20, 200], "simulations": 200}, "a < b; a = b"),
    "registration": _of(linear("weight", "group"), _PLANTS, freeze={"levels": {"group": ["ctrl", "trt1", "trt2"]}}),
}
