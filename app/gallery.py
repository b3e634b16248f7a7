"""The examples on the home page. Each is a filled-in form, so its numbers are computed when it is opened."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from oddsmith.app.forms import menu
from oddsmith.app.store.store import Form

FOLDER = Path(__file__).with_name("examples")
SHELVES = ("From the literature", "Common designs", "Beyond means")


@dataclass(frozen=True)
class Example:
    """`reading` says how to read it. One without a `shelf` is reached through its `siblings`."""

    shelf: str | None
    title: str
    design: str
    source: str
    hypotheses: str
    reading: str
    file: str | None = None
    roles: dict[str, str] = field(default_factory=dict)
    fields: dict[str, str | list[str]] = field(default_factory=dict)
    kind: str = "linear"
    siblings: dict[str, str] = field(default_factory=dict)
    shows_what_if: bool = False

    @property
    def form(self) -> Form:
        fields = {"hypotheses": self.hypotheses, **self.fields}
        return menu.role_fields(self.roles) | {
            name: [own] if isinstance(own, str) else own for name, own in fields.items()
        }


_PAPERS, _DESIGNS, _BEYOND = SHELVES
_ENCOMPASSING = "The paper's program drew its prior at random, by a method that we could not obtain. Ours is alike."

# Van de Schoot et al.'s Table 4: each group's n, the means, and the printed Bayes factor.
_POPULATIONS = [
    (100, "0 0 0 0 0 0", "1.05"),
    (10, "-0.5 -0.3 -0.1 0.1 0.3 0.5", "29.51"),
    (100, "-0.5 -0.3 -0.1 0.1 0.3 0.5", "470.29"),
    (10, "-0.8 -0.48 -0.16 0.16 0.48 0.8", "91.55"),
    (100, "-0.8 -0.48 -0.16 0.16 0.48 0.8", "694.27"),
    (10, "-0.5 -0.1 -0.3 0.1 0.3 0.5", "20.52"),
    (100, "-0.5 -0.1 -0.3 0.1 0.3 0.5", "48.22"),
    (10, "-0.5 -0.1 -0.3 0.1 0.5 0.3", "12.74"),
    (100, "-0.5 -0.1 -0.3 0.1 0.5 0.3", "4.75"),
]
_BEM = [
    (2.51, 100),
    (2.39, 150),
    (2.55, 97),
    (2.03, 99),
    (2.23, 100),
    (2.41, 150),
    (1.31, 200),
    (1.92, 100),
    (2.96, 50),
]


def _population(place: int, n: int, means: str, printed: str) -> Example:
    groups = {
        "group": [f"m{index}" for index in range(1, 7)],
        "n": [str(n)] * 6,
        "mean": means.split(),
        "sd": ["1"] * 6,
    }
    return Example(
        _PAPERS if place == 2 else None,
        "Six ordered means",
        f"Population {place} of Table 4",
        "van de Schoot et al. (2011)",
        "m1 < m2 < m3 < m4 < m5 < m6",
        "Six means have 720 orders, so this one can reach at most 720 against the unconstrained model. Populations 6 "
        "to 9 break the order, and there a larger sample helps less, or harms. The table prints "
        f"{printed} for this one, and ours is within 5% of that. {_ENCOMPASSING} Its "
        "prose gives other figures than its table.",
        fields={**groups, "method": "encompassing", "fail_safe": "unconstrained"},
        kind="summary",
        siblings={f"table4_{each}": str(each) for each in range(1, len(_POPULATIONS) + 1)},
    )


_TITANIC = Example(
    _BEYOND,
    "Who survived the Titanic?",
    "Proportions",
    "Dawson (1995), via R's datasets",
    "first > second > third > crew\nfirst > second > third = crew",
    "The parameters are each class's chance to survive. Both hypotheses get the order right, and differ only in "
    "whether the crew fared worse than third class or just the same.",
    "titanic",
    {"survived": "outcome", "class": "factor"},
    {"about": "proportions"},
)
_YARN = Example(
    _BEYOND,
    "Breaks in yarn",
    "Poisson regression",
    "Tippett (1950), via R's datasets",
    "low > medium > high\nlow > medium = high",
    "The parameters are log rates of breaks at each tension. “Rate ratios” turns their differences into factors.",
    "warpbreaks",
    {"breaks": "outcome", "tension": "factor"},
    {"about": "poisson"},
)

EXAMPLES = {
    "boys_synthetic": Example(
        _PAPERS,
        "Aggressive boys",
        "Groups by conditions, with synthetic data",
        "Generated from the means in van de Schoot et al. (2011)",
        "rise_non := non:negative - non:neutral\nrise_moderate := moderate:negative - moderate:neutral\n"
        "rise_high := high:negative - high:neutral\n"
        "A := (rise_non, rise_moderate, rise_high) > 0\nB := rise_non < rise_moderate < rise_high\nC := A & B",
        "A says that a negative mood makes all boys see more hostile intent, B that it does so more the more "
        "aggressive they are, and C both. Against the unconstrained model they get 0.416, 4.20 and 1.25, and “Which "
        "constraints hold?” shows what sinks A. The paper prints 0.27, 3.90 and 1.39. Its data are not public: these "
        "rows are synthetic, with its means, but with an assumed SD of 1 and correlation of .45. It also used "
        "another prior.",
        "boys_synthetic",
        {"neutral": "outcome", "negative": "outcome", "aggression": "factor"},
        {"title": "Aggressive boys (synthetic data)"},
    ),
    **{f"table4_{place}": _population(place, *each) for place, each in enumerate(_POPULATIONS, 1)},
    "konijn": Example(
        _PAPERS,
        "Evidence for no difference",
        "A null result, and its sample-size curve",
        "Konijn et al. (2015), with Ferguson's (2008) statistics",
        "Equal := men = women",
        "Men and women had the same mean on a test of visual memory. A p value of .99 cannot support equality, but a "
        "Bayes factor can: 3.09, as printed, if the 72 students were split 29 to 43, which we inferred. “What if the "
        "sample had been larger?” shows it passing 5 at about N = 200, where the paper has 220. " + _ENCOMPASSING,
        fields={
            "group": ["men", "women"],
            "n": ["29", "43"],
            "mean": ["47.24", "47.24"],
            "sd": ["13.32", "11.49"],
            "method": "encompassing",
            "fail_safe": "unconstrained",
        },
        kind="summary",
        shows_what_if=True,
    ),
    "bem": Example(
        _PAPERS,
        "Feeling the future?",
        "Nine experiments under two priors",
        "Bem, Utts and Johnson (2011)",
        "Null := delta = 0",
        "The same nine t tests multiply to 20,200 for an effect under Bem's prior, which expects small effects, and to "
        "0.630 under Cauchy(0, 1), which expects large ones: see “Each study”. The paper prints 13,669 and 0.632. It "
        "simulated its first figure, and has 10.12 for experiment 9 where the exact value is 11.8. To see what a "
        "sceptic concludes, give Null a weight of 1e20 under “Prior odds and options”.",
        fields={
            "table": "study, t, n\n"
            + "\n".join(f"Experiment {place}, {t}, {n}" for place, (t, n) in enumerate(_BEM, 1)),
            "prior": "bem",
            "also_under": "wide",
        },
        kind="studies_t",
    ),
    "williams": Example(
        _PAPERS,
        "Which way does it go?",
        "A directional t test",
        "Williams (2016), on data from Dobson (1983)",
        "Positive := delta > 0\nNegative := delta < 0",
        "Williams argues that an effect of exactly zero is seldom a serious rival, so this sets a positive effect "
        "against a negative one, with his prior for typical effects. Among “The familiar Bayes factors”, see how much "
        "less the same data say against zero. His talk has no data, so these are plants under a treatment and a "
        "control.",
        "plant_growth",
        {"weight": "outcome", "group": "factor"},
        {"first_level": "trt2", "second_level": "ctrl", "prior": "williams"},
        "two_groups",
    ),
    "plant_growth": Example(
        _DESIGNS,
        "Plant growth",
        "Three groups",
        "Dobson (1983), via R's datasets",
        "trt1 < ctrl < trt2\ntrt1 = ctrl < trt2\ntrt1 = ctrl = trt2",
        "Each line is one prediction about the three mean yields. The first sentence sets the best against the next "
        "best, and the table has them all. Change a sign in the hypotheses, and watch the numbers follow.",
        "plant_growth",
        {"weight": "outcome", "group": "factor"},
    ),
    "tooth_growth": Example(
        _DESIGNS,
        "Vitamin C and tooth growth",
        "A factorial design",
        "Crampton (1947), via R's datasets",
        "Dose := low < mid < high\nJuice := Dose & OJ > VC\nSame := Dose & OJ = VC",
        "A name such as low is the mean over both supplements, and OJ:low would be one cell. Juice adds a prediction "
        "to Dose, so it can at most double its Bayes factor, and nearly does. Same is the one that the data go "
        "against.",
        "tooth_growth",
        {"len": "outcome", "supp": "factor", "dose": "factor"},
    ),
    "swiss": Example(
        _DESIGNS,
        "Swiss fertility in 1888",
        "Regression",
        "Mosteller and Tukey (1977), via R's datasets",
        "Education < Agriculture < 0 < Catholic\nEducation < Agriculture = 0 < Catholic",
        "A predictor's name stands for its slope. The slopes are standardized, so that they can be compared. The two "
        "hypotheses differ only in whether farming goes with lower fertility or makes no difference.",
        "swiss",
        {"Fertility": "outcome", **dict.fromkeys(["Agriculture", "Education", "Catholic"], "covariate")},
        {"standardize": "on"},
    ),
    "orthodont": Example(
        _DESIGNS,
        "Children's growth",
        "Repeated measures",
        "Potthoff and Roy (1964), via R's nlme",
        "Growth := age8 < age10 < age12 < age14\nSteady := age10 - age8 = age12 - age10 = age14 - age12 > 0",
        "Each age is a column, marked as an outcome. Growth only orders the four means. Steady says that each step is "
        "the same, which is bolder, and so gains more when it fits. Make sex a factor for a mixed design.",
        "orthodont",
        dict.fromkeys(["age8", "age10", "age12", "age14"], "outcome"),
    ),
    "sleep": Example(
        _DESIGNS,
        "Two sleeping drugs",
        "Paired t test",
        "Cushny and Peebles (1905), via R's datasets",
        "Null := delta = 0\nPositive := delta > 0\nNegative := delta < 0",
        "delta is how much more sleep the second drug gives, in standard deviations of that difference. With only ten "
        "patients the prior has a say, so look at “Does the prior matter?”.",
        "sleep",
        {"drug2": "outcome", "drug1": "second"},
        kind="paired",
    ),
    "titanic": _TITANIC,
    "titanic_odds": replace(
        _TITANIC,
        title="Class and sex on the Titanic",
        design="Logistic regression",
        hypotheses="Class := first > second > third\nBoth := Class & female > male",
        reading="The parameters are log odds of surviving. Both adds one sign to Class, and so at most doubles it.",
        roles={"survived": "outcome", "class": "factor", "sex": "factor"},
        fields={"about": "logistic"},
    ),
    "hair_and_eyes": Example(
        _BEYOND,
        "Hair and eye colour",
        "Contingency table",
        "Snee (1974), via R's datasets",
        "black:blue < hairbrown:blue < red:blue < blond:blue\nblack:blue < hairbrown:blue = red:blue < blond:blue",
        "black:blue is the share of blue eyes among those with black hair. Brown is both a hair and an eye colour, so "
        "it is written hairbrown. The usual test of independence is further down.",
        "hair_and_eyes",
        {"eyes": "outcome", "hair": "factor"},
        {"about": "rows"},
    ),
    "housing": Example(
        _BEYOND,
        "Tenants' satisfaction",
        "Ordinal regression",
        "Madsen (1976), via R's MASS",
        "low < medium < high\nlow < medium = high",
        "The groups differ in their influence on the management. A higher parameter means higher odds of a more "
        "satisfied answer.",
        "housing",
        {"satisfaction": "outcome", "influence": "factor"},
        {"about": "ordinal"},
    ),
    "warpbreaks": _YARN,
    "yarn_spread": replace(
        _YARN,
        title="Is slack yarn less predictable?",
        design="Variances",
        hypotheses="low > medium > high\nlow > medium = high\nlow = medium = high",
        reading="Here the names stand for the groups' standard deviations, and not for their means.",
        fields={"about": "variances"},
    ),
    "swiss_correlations": Example(
        _BEYOND,
        "Schooling and fertility",
        "Several correlations",
        "Mosteller and Tukey (1977), via R's datasets",
        "Fertility:Education < Fertility:Examination < 0\nFertility:Education = Fertility:Examination < 0",
        "Two names with a colon are their correlation. Both are negative; the question is whether they differ.",
        "swiss",
        dict.fromkeys(["Fertility", "Examination", "Education"], "outcome"),
        {"about": "correlations"},
    ),
}
