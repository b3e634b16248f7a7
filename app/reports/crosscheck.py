"""The R call that computes the same Bayes factors with bain, BFpack or BayesFactor, where there is one."""

import re
from collections.abc import Iterable
from itertools import permutations

from oddsmith.app import building, priors
from oddsmith.app.result import Record
from oddsmith.app.series import studies
from oddsmith.app.series.kinds import Studies
from oddsmith.app.spec import Spec
from oddsmith.engine.hypotheses.reading import read
from oddsmith.engine.hypotheses.reduction import Constraint
from oddsmith.engine.models.counts import CountsModel
from oddsmith.engine.models.estimates import EstimatesModel
from oddsmith.engine.models.linear import LinearModel
from oddsmith.engine.models.model import Model
from oddsmith.engine.models.priors import EffectPrior
from oddsmith.engine.models.samples import Sample
from oddsmith.engine.models.spread import VariancesModel
from oddsmith.engine.models.summary import Summary

LOOK_ALIKE = "look-alike.csv"
_RESERVED = {"if", "else", "for", "in", "next", "break", "while", "repeat", "function", "id", "measure", "value"}
_SIDES = {"BF10": "NULL", "BF+0": "c(0, {})", "BF-0": "c(-{}, 0)"}


def script(record: Record) -> str | None:
    spec, prepared = record.spec, record.prepared
    if spec.freeze or record.result.plan:
        return None
    if isinstance(spec.model, Studies):
        members = studies.members(spec, prepared)
        found = [sample for _, own, data in members for sample in building.samples(own, data)]
        lines = _t_tests(members[0][1], found, spec.model.combine) if len(found) == len(members) else []
    elif spec.is_single:
        sample = prepared.samples[0]
        lines = _t_tests(spec, [sample], "independent") if sample.statistic == "t" else _correlation(spec, sample)
    else:
        lines = _of_model(record, building.build_model(spec, prepared))
    return "\n".join([*lines, ""]) if lines else None


def _of_model(record: Record, model: Model) -> list[str]:
    spec = record.spec
    is_plain = bool(record.result.hypotheses) and spec.prior_width == 1
    if isinstance(model, LinearModel) and model.summary.counts.min() >= 3:
        data = _Data(model.summary)
        calls = _anova(spec, data) + (_linear(spec, model, data) if is_plain else [])
        return calls and data.reading() + calls
    if isinstance(model, EstimatesModel) and is_plain:
        names, legend = _names(model.names, "b")
        covariance = f"matrix({_vector(value for row in model.covariance for value in row)}, {len(names)})"
        estimates = f"estimates <- setNames({_vector(model.values)}, {_vector(names)})"
        given = f"n = {model.n}, Sigma = covariance, group_parameters = 0, joint_parameters = {len(names)}"
        return [*legend, estimates, f"covariance <- {covariance}", _bain("estimates", spec, model, names, given)]
    if isinstance(model, VariancesModel) and is_plain:
        (names, legend), counts = _names(model.vocabulary.names, "g"), model.summary.counts
        if record.summary and counts.min() < 3:
            return []
        deviations = (model.summary.scatters[:, 0, 0] / (counts - 1)) ** 0.5
        return [
            *legend,
            f"n <- {_vector(counts.tolist())}",
            f"y <- unlist(Map(function(n, sd) sd * scale(1:n), n, {_vector(deviations.tolist())}))  # made-up values",
            f"fit <- BFpack::bartlett_test(y, factor(rep({_vector(names)}, n)))",
            f"summary(BFpack::BF(fit, hypothesis = {_hypotheses(spec, model, names)}))",
        ]
    if isinstance(model, CountsModel) and model.independence and (model.shapes == model.shapes[0]).all():
        table = f"counts <- matrix({_vector(model.counts.ravel().tolist())}, {len(model.counts)}, byrow = TRUE)"
        call = f"BayesFactor::contingencyTableBF(counts, {{}}, priorConcentration = {model.shapes[0]:g})"
        designs = ['"jointMulti"', '"indepMulti", fixedMargin = "rows"', '"indepMulti", fixedMargin = "cols"']
        return ["# Association against independence", table, *map(call.format, designs)]
    return []


def _vector(values: Iterable[object]) -> str:
    """Its strings are names that `_names` has made."""
    return "c(" + ", ".join(f'"{each}"' if isinstance(each, str) else f"{each:.12g}" for each in values) + ")"


def _names(given: list[str], stem: str) -> tuple[list[str], list[str]]:
    """Names that R and its packages can parse, with comments that explain them where they are not the user's."""
    names = [re.sub("[: _]", "", name) for name in given]
    are_fit = all(re.fullmatch("[A-Za-z][A-Za-z0-9]*", name) and name.lower() not in _RESERVED for name in names)
    if (
        are_fit
        and not {"NA", "NaN", "Inf", "NULL", "TRUE", "FALSE"} & {*names}
        and not any(a in b for a, b in permutations(names, 2))
    ):
        return names, []
    names = [f"{stem}{index:0{len(str(len(given)))}}" for index in range(1, len(given) + 1)]
    return names, [f"# {name} is {' '.join(own.split())}" for name, own in zip(names, given, strict=True)]


def written(constraint: Constraint, names: list[str]) -> str:
    """With positive weights on both sides, which bain and BFpack read best."""
    sides = []
    for sign in (1, -1):
        weights = {names[index]: float(sign * weight) for index, weight in constraint.form.terms.items()}
        parts = [
            name if weight == 1 else f"{_decimal(weight)}*{name}" for name, weight in weights.items() if weight > 0
        ]
        constant = float(sign * constraint.form.constant)
        sides.append(" + ".join(parts + [_decimal(constant)] * (constant > 0)) or "0")
    return (" = " if constraint.is_equality else " > ").join(sides)


def _decimal(value: float) -> str:
    return f"{value:.15f}".rstrip("0").rstrip(".")


def _hypotheses(spec: Spec, model: Model, names: list[str]) -> str:
    hypotheses = read(spec.hypotheses, model.vocabulary).hypotheses
    return '"' + "; ".join(" & ".join(written(each, names) for each in own.constraints) for own in hypotheses) + '"'


def _bain(subject: str, spec: Spec, model: Model, names: list[str], *more: str) -> str:
    arguments = [subject, _hypotheses(spec, model, names), *more, f"fraction = {spec.fraction:g}"]
    return f"bain::bain({', '.join(arguments)})"


class _Data:
    """The look-alike rows, under names that R can take."""

    def __init__(self, summary: Summary) -> None:
        self.summary, count = summary, len(summary.factors)
        self.columns, self._legend = _names([factor.name for factor in summary.factors] + summary.variables, "v")
        self.factors, variables = self.columns[:count], self.columns[count:]
        self.covariates, self.outcomes = variables[: len(summary.covariates)], variables[len(summary.covariates) :]

    def reading(self) -> list[str]:
        return [
            f"# {LOOK_ALIKE} has made-up rows with exactly the data's means, SDs and correlations.",
            *self._legend,
            f'data <- read.csv("{LOOK_ALIKE}", col.names = {_vector(self.columns)}, na.strings = "")',
        ]


def _linear(spec: Spec, model: LinearModel, data: _Data) -> list[str]:
    summary, is_bain, several = model.summary, model.method == "approximate", bool(data.outcomes[1:])
    scaled = model.standardize and bool(data.covariates)
    by_estimates = is_bain and (several or model.unequal_variances)
    if model.method == "encompassing" or (model.separate_slopes and data.factors and data.covariates):
        return []
    if (scaled and (data.factors or "intercept" in spec.hypotheses.lower())) or (by_estimates and data.covariates):
        return []
    cells, lines = _names([":".join(cell) for cell in summary.cells], "g") if data.factors else ([], [])
    if cells:
        lines += [f"data$cell <- factor(rep({_vector(cells)}, {_vector(summary.counts.tolist())}), {_vector(cells)})"]
    if data.covariates and (cells or (scaled and not is_bain)):
        chosen = f"data[{_vector(data.covariates + data.outcomes * scaled)}]"
        lines += [f"{chosen} <- lapply({chosen}, function(x) c(scale(x, scale = {str(scaled).upper()})))"]
    left = f"cbind({', '.join(data.outcomes)})" if several else data.outcomes[0]
    lines += [f"fit <- lm({left} ~ {' + '.join(['0 + cell' if cells else '1', *data.covariates])}, data)"]
    terms = ([f"cell{cell}" for cell in cells] or ["Intercept"]) + data.covariates
    names = [f"{term}_on_{outcome}" if several else term for term in terms for outcome in data.outcomes]
    if not is_bain:
        return [*lines, f'summary(BFpack::BF(fit, hypothesis = {_hypotheses(spec, model, names)}, BF.type = "AFBF"))']
    if not by_estimates:
        return [*lines, _bain("fit", spec, model, names, *["standardize = TRUE"] * scaled)]
    own = (
        "var(residuals[rows, , drop = FALSE])" if model.unequal_variances else "crossprod(residuals) / fit$df.residual"
    )
    return [
        *lines,
        "residuals <- as.matrix(residuals(fit))",
        f"groups <- split(1:nrow(data), {'data$cell' if cells else '1'})",
        f"covariances <- lapply(groups, function(rows) {own} / length(rows))",
        f"estimates <- setNames(c(t(coef(fit))), {_vector(names)})",
        _bain(
            "estimates",
            spec,
            model,
            names,
            "n = lengths(groups), Sigma = covariances",
            f"group_parameters = {len(data.outcomes)}, joint_parameters = 0",
        ),
    ]


def _anova(spec: Spec, data: _Data) -> list[str]:
    if data.summary.within or not spec.anova:
        return []
    lines = [f"data${name} <- factor(data${name})" for name in data.factors]
    factors, outcome, more, call = data.factors, data.outcomes[0], "", "BayesFactor::generalTestBF"
    if data.outcomes[1:]:
        long = f'reshape(data, list({_vector(data.outcomes)}), "value", "measure", direction = "long")'
        lines += [f"data <- transform({long}, measure = factor(measure), id = factor(id))"]
        factors, outcome = [*factors, "measure"], "value"
        more = f', whichRandom = "id", neverExclude = "id", rscaleRandom = {spec.anova.random:.12g}'
    terms = " + ".join(filter(None, [" * ".join(factors), *data.covariates, "id" * bool(more)]))
    scales = f"rscaleFixed = {spec.anova.fixed:.12g}, rscaleCont = {spec.anova.covariates:.12g}"
    lines += [f"models <- {call}({outcome} ~ {terms}, data, {scales}{more}, progress = FALSE)"]
    return [*lines, "models / models[length(models)]  # against the model with id alone" if more else "models"]


def _t_tests(spec: Spec, samples: list[Sample], combine: str) -> list[str]:
    if any(each.statistic != "t" for each in samples):
        return []
    prior = priors.build(priors.chosen("t_test", spec.prior))
    if not isinstance(prior, EffectPrior) or prior.df != 1 or prior.location:
        return []
    firsts, seconds = zip(*([*each.sizes, 0][:2] for each in samples), strict=True)
    lines = [f"t <- {_vector(each.value for each in samples)}", f"n1 <- {_vector(firsts)}", f"n2 <- {_vector(seconds)}"]
    for name, side in _SIDES.items():
        options = f"nullInterval = {side.format('Inf')}, rscale = {float(prior.scale):.12g}"
        call = f"BayesFactor::ttest.tstat(t, n1, n2, {options}, simple = TRUE)"
        if combine == "common":
            call = f"BayesFactor::meta.ttestBF(t, n1, {'n2' if any(seconds) else 'NULL'}, {options})[1]"
        elif samples[1:]:
            call = f"prod(mapply(function(t, n1, n2) {call}, t, n1, n2))"
        lines.append(f"{call}  # {name}")
    return [] if combine == "common" and any(seconds) != all(seconds) else lines


def _correlation(spec: Spec, sample: Sample) -> list[str]:
    width, r = float(priors.build(priors.chosen("correlation", spec.prior)).scale), f"{sample.value:.12g}"
    return [
        f"made_up <- MASS::mvrnorm({sample.df + 2}, c(0, 0), matrix(c(1, {r}, {r}, 1), 2), empirical = TRUE)",
        *(
            f"BayesFactor::correlationBF(made_up[, 1], made_up[, 2], {width:.12g}, {side.format(1)})[1]  # {name}"
            for name, side in _SIDES.items()
        ),
    ]
