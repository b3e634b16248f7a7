"""The literature that a result's paragraph cites."""

from dataclasses import dataclass, field

from oddsmith.app.result import Record
from oddsmith.app.series import studies


@dataclass(frozen=True, order=True)
class Reference:
    """`journal` has the volume, as both are set in italics."""

    authors: str
    year: int
    title: str
    journal: str
    pages: str

    @property
    def citation(self) -> str:
        names = self.authors.replace("& ", "").split(", ")[::2]
        return f"{names[0] + ' et al.' if names[2:] else ' & '.join(names)}, {self.year}"


_BULLETIN = "Psychonomic Bulletin & Review"
REFERENCES = {
    "fractional": Reference(
        "Mulder, J., & Gu, X.",
        2022,
        "Bayesian testing of scientific expectations under multivariate normal linear models",
        "Multivariate Behavioral Research, 57",
        "(5), 767–783",
    ),
    "approximate": Reference(
        "Gu, X., Mulder, J., & Hoijtink, H.",
        2018,
        "Approximated adjusted fractional Bayes factors: A general method for testing informative hypotheses",
        "British Journal of Mathematical and Statistical Psychology, 71",
        "(2), 229–261",
    ),
    "encompassing": Reference(
        "Klugkist, I., Laudy, O., & Hoijtink, H.",
        2005,
        "Inequality constrained analysis of variance: A Bayesian approach",
        "Psychological Methods, 10",
        "(4), 477–493",
    ),
    "t_test": Reference(
        "Rouder, J. N., Speckman, P. L., Sun, D., Morey, R. D., & Iverson, G.",
        2009,
        "Bayesian t tests for accepting and rejecting the null hypothesis",
        f"{_BULLETIN}, 16",
        "(2), 225–237",
    ),
    "correlation": Reference(
        "Ly, A., Marsman, M., & Wagenmakers, E.-J.",
        2018,
        "Analytic posteriors for Pearson’s correlation coefficient",
        "Statistica Neerlandica, 72",
        "(1), 4–13",
    ),
    "anova": Reference(
        "Rouder, J. N., Morey, R. D., Speckman, P. L., & Province, J. M.",
        2012,
        "Default Bayes factors for ANOVA designs",
        "Journal of Mathematical Psychology, 56",
        "(5), 356–374",
    ),
    "subsets": Reference(
        "Rouder, J. N., & Morey, R. D.",
        2012,
        "Default Bayes factors for model selection in regression",
        "Multivariate Behavioral Research, 47",
        "(6), 877–903",
    ),
    "variances": Reference(
        "Böing-Messing, F., van Assen, M. A. L. M., Hofman, A. D., Hoijtink, H., & Mulder, J.",
        2017,
        "Bayesian evaluation of constrained hypotheses on variances of multiple independent groups",
        "Psychological Methods, 22",
        "(2), 262–287",
    ),
    "independence": Reference(
        "Gunel, E., & Dickey, J.",
        1974,
        "Bayes factors for independence in contingency tables",
        "Biometrika, 61",
        "(3), 545–557",
    ),
    "plan": Reference(
        "Schönbrodt, F. D., & Wagenmakers, E.-J.",
        2018,
        "Bayes factor design analysis: Planning for compelling evidence",
        f"{_BULLETIN}, 25",
        "(1), 128–142",
    ),
}


@dataclass
class Citations:
    """Calling it cites a work, and `cited` then lists those."""

    _keys: set[str] = field(default_factory=set)

    def __call__(self, *keys: str) -> str:
        self._keys.update(keys)
        return "; ".join(each.citation for each in sorted({REFERENCES[key] for key in keys}))

    @property
    def cited(self) -> list[Reference]:
        return sorted(REFERENCES[key] for key in self._keys)


def methods(record: Record) -> list[str]:
    """The keys of what its Bayes factors rest on."""
    spec, prepared = record.spec, record.prepared
    if plan := record.result.plan:
        return [plan.prior.removesuffix(" method") if plan.delta is None else "t_test"]
    specs = [own for _, own, _ in studies.members(spec, prepared)] if record.result.studies else [spec]
    keys = [own.method if own.has_method else own.model.kind for own in specs]
    return [key if key in REFERENCES else "encompassing" for key in keys]  # counts have a conjugate encompassing prior
