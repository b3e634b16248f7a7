"""The examples on the home page."""

from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).with_name("examples")


@dataclass(frozen=True)
class Example:
    title: str
    design: str
    source: str
    roles: dict[str, str]
    hypotheses: str
    fields: dict[str, str] = field(default_factory=dict)
    kind: str = "linear"
    file: str | None = None


# By the name of the data file, unless they give another.
EXAMPLES = {
    "plant_growth": Example(
        "Plant growth",
        "Three groups",
        "Dobson (1983), via R's datasets",
        {"weight": "outcome", "group": "factor"},
        "trt1 < ctrl < trt2\ntrt1 = ctrl < trt2\ntrt1 = ctrl = trt2",
    ),
    "tooth_growth": Example(
        "Vitamin C and tooth growth",
        "Two factors",
        "Crampton (1947), via R's datasets",
        {"len": "outcome", "supp": "factor", "dose": "factor"},
        "Dose := low < mid < high\nJuice := Dose & OJ > VC\nSame := Dose & OJ = VC",
    ),
    "boys_synthetic": Example(
        "Aggressive boys",
        "Groups by conditions",
        "Synthetic data, generated from the means in van de Schoot et al. (2011)",
        {"neutral": "outcome", "negative": "outcome", "aggression": "factor"},
        "rise_non := non:negative - non:neutral\nrise_moderate := moderate:negative - moderate:neutral\n"
        "rise_high := high:negative - high:neutral\n"
        "A := (rise_non, rise_moderate, rise_high) > 0\nB := rise_non < rise_moderate < rise_high\nC := A & B",
    ),
    "orthodont": Example(
        "Children's growth",
        "Repeated measures",
        "Potthoff and Roy (1964), via R's nlme",
        dict.fromkeys(["age8", "age10", "age12", "age14"], "outcome"),
        "Growth := age8 < age10 < age12 < age14\nSteady := age10 - age8 = age12 - age10 = age14 - age12 > 0",
    ),
    "swiss": Example(
        "Swiss fertility in 1888",
        "Regression",
        "Mosteller and Tukey (1977), via R's datasets",
        {"Fertility": "outcome", **dict.fromkeys(["Agriculture", "Education", "Catholic"], "covariate")},
        "Education < Agriculture < 0 < Catholic\nEducation < Agriculture = 0 < Catholic",
        fields={"standardize": "on"},
    ),
    "sleep": Example(
        "Two sleeping drugs",
        "Paired t test",
        "Cushny and Peebles (1905), via R's datasets",
        {"drug2": "outcome", "drug1": "second"},
        "Null := delta = 0\nPositive := delta > 0\nNegative := delta < 0",
        kind="paired",
    ),
    "titanic": Example(
        "Who survived the Titanic?",
        "Proportions",
        "Dawson (1995), via R's datasets",
        {"survived": "outcome", "class": "factor"},
        "first > second > third > crew\nfirst > second > third = crew",
        {"about": "proportions"},
    ),
    "titanic_odds": Example(
        "Class and sex on the Titanic",
        "Logistic regression",
        "Dawson (1995), via R's datasets",
        {"survived": "outcome", "class": "factor", "sex": "factor"},
        "Class := first > second > third\nBoth := Class & female > male",
        {"about": "logistic"},
        file="titanic",
    ),
    "hair_and_eyes": Example(
        "Hair and eye colour",
        "Contingency table",
        "Snee (1974), via R's datasets",
        {"eyes": "outcome", "hair": "factor"},
        "black:blue < hairbrown:blue < red:blue < blond:blue\nblack:blue < hairbrown:blue = red:blue < blond:blue",
        {"about": "rows"},
    ),
    "housing": Example(
        "Tenants' satisfaction",
        "Ordinal regression",
        "Madsen (1976), via R's MASS",
        {"satisfaction": "outcome", "influence": "factor"},
        "low < medium < high\nlow < medium = high",
        {"about": "ordinal"},
    ),
    "warpbreaks": Example(
        "Breaks in yarn",
        "Poisson regression",
        "Tippett (1950), via R's datasets",
        {"breaks": "outcome", "tension": "factor"},
        "low > medium > high\nlow > medium = high",
        {"about": "poisson"},
    ),
    "yarn_spread": Example(
        "Is slack yarn less predictable?",
        "Variances",
        "Tippett (1950), via R's datasets",
        {"breaks": "outcome", "tension": "factor"},
        "low > medium > high\nlow > medium = high\nlow = medium = high",
        {"about": "variances"},
        file="warpbreaks",
    ),
    "swiss_correlations": Example(
        "Schooling and fertility",
        "Several correlations",
        "Mosteller and Tukey (1977), via R's datasets",
        dict.fromkeys(["Fertility", "Examination", "Education"], "outcome"),
        "Fertility:Education < Fertility:Examination < 0\nFertility:Education = Fertility:Examination < 0",
        {"about": "correlations"},
        file="swiss",
    ),
}
