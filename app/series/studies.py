"""From a spec of several studies to their combined result."""

import time
from dataclasses import replace

from oddsmith.app import building, priors
from oddsmith.app.formatting import number
from oddsmith.app.kinds import Correlation, OnCorrelation, OnEffect, TTest
from oddsmith.app.result import Prepared, Result
from oddsmith.app.series.kinds import Studies
from oddsmith.app.series.results import Column, Course, StudyResult, Synthesis
from oddsmith.app.spec import Spec
from oddsmith.app.special.findings import prior_name
from oddsmith.app.special.kinds import Special
from oddsmith.engine import VERSION
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence import synthesis
from oddsmith.engine.evidence.comparison import FAIL_SAFE_NAMES, Weighed
from oddsmith.engine.evidence.direction import rest
from oddsmith.engine.evidence.estimation import ContrastEstimate, Estimation
from oddsmith.engine.evidence.findings import Options, find, from_rows, prior_centre, tabulate
from oddsmith.engine.evidence.synthesis import Combine, Study
from oddsmith.engine.models.model import read_for
from oddsmith.engine.models.single import SingleModel


def members(spec: Spec, prepared: Prepared) -> list[tuple[str, Spec, Prepared]]:
    """Each study's label, and itself as an analysis with the prior or method of the whole."""
    assert isinstance(spec.model, Studies)
    linked, found = iter(prepared.linked), []
    for place, study in enumerate(spec.model.studies, 1):
        earlier = next(linked) if study.link else None
        model = earlier.spec.model if earlier else study.model
        text = (
            study.hypotheses
            or (spec.hypotheses.strip() and spec.hypotheses)
            or (earlier.spec.hypotheses if earlier else "")
        )
        own: dict[str, object] = {"hypotheses": text}
        if isinstance(model, TTest | Correlation):
            fits = isinstance(spec.prior, OnEffect if isinstance(model, TTest) else OnCorrelation)
            own |= {"prior": spec.prior if fits else None, "prior_width": 1.0}
        assert model
        found.append(
            (study.label or f"Study {place}", spec.about(model, **own), earlier.prepared if earlier else Prepared())
        )
    return found


def _studies(spec: Spec, prepared: Prepared) -> list[Study]:
    studies = []
    for label, own, data in members(spec, prepared):
        try:
            model = building.build_model(own, data)
            reading = read_for(model, own.hypotheses)
        except InputError as error:
            raise InputError(
                f"{label}: {error.message}", error.place if own.hypotheses == spec.hypotheses else None
            ) from None
        studies.append(Study(label, model, own.hypotheses, reading, own.prior_width))
    return studies


def conclude(spec: Spec, prepared: Prepared, start: float) -> Result:
    assert isinstance(spec.model, Studies)
    studies = _studies(spec, prepared)
    synthesis.check(studies)
    first, no_common = studies[0], synthesis.obstacle(studies)
    if no_common and spec.model.combine == "common":
        raise InputError(no_common)
    options = replace(spec.options, prior_width=first.width)
    if isinstance(first.model, SingleModel) and not no_common:
        options = replace(options, rest=rest(first.model, first.reading))
    tables = [study.weigh(1 / len(studies)) for study in studies]
    if spec.model.combine == "common":
        findings = replace(find(synthesis.joined(studies, first).model, first.reading, options), prior_centre=None)
    else:
        rows = tabulate(synthesis.product(tables), first.reading, options, {})
        findings = from_rows(sum(study.model.n for study in studies), rows, options)
    names = [row.name for row in (*findings.hypotheses, findings.complement, findings.unconstrained) if row]
    ways: list[Combine] = ["independent"] if no_common else ["independent", "common"]
    own = _Combiner(studies, tables, names, options)
    columns = {_prior_name(spec, prepared): own.column(ways)}
    for other in spec.model.also_under:
        changed = spec.model_copy(update={"method" if isinstance(other, str) else "prior": other})
        if (name := _prior_name(changed, prepared)) not in columns:
            others = _studies(changed, prepared)
            columns[name] = _Combiner(
                others, [study.weigh(1 / len(others)) for study in others], names, options
            ).column(ways)
    described = zip(studies, members(spec, prepared), strict=True)
    summary = Synthesis(
        names,
        [_described(study, own_spec, data) for study, (_, own_spec, data) in described],
        [Column(name, *column) for name, column in columns.items()],
        {way: own.course(way) for way in ways},
        [] if no_common else _contrasts(synthesis.joined(studies, first), spec.credible_level),
        no_common,
    )
    seconds = time.perf_counter() - start
    return Result(
        **vars(findings), credible_level=spec.credible_level, studies=summary, seconds=seconds, version=VERSION
    )


class _Combiner:
    """Rows of log Bayes factors for any of the studies together."""

    def __init__(self, studies: list[Study], tables: list[Weighed], names: list[str], options: Options) -> None:
        self._studies, self._names = studies, names
        self._rest = options.rest[0]
        self._rows = [self._row(table) for table in tables]

    def _row(self, table: Weighed) -> list[float]:
        named = {**table.hypotheses, self._rest: table.rest, FAIL_SAFE_NAMES["unconstrained"]: None}
        return [evidence.against_unconstrained.log if (evidence := named[name]) else 0.0 for name in self._names]

    def _total(self, way: Combine, chosen: list[int]) -> list[float]:
        if way == "independent":
            return [sum(logs) for logs in zip(*(self._rows[index] for index in chosen), strict=True)]
        return self._row(synthesis.joined([self._studies[index] for index in chosen], self._studies[0]).weigh())

    def column(self, ways: list[Combine]) -> tuple[list[list[float]], dict[Combine, list[float]]]:
        return self._rows, {way: self._total(way, list(range(len(self._rows)))) for way in ways}

    def course(self, way: Combine) -> Course:
        places = list(range(len(self._rows)))
        cumulative = [self._total(way, places[: place + 1]) for place in places]
        before = [[0.0] * len(self._names), *cumulative]
        steps = [[now - was for now, was in zip(*rows, strict=True)] for rows in zip(cumulative, before, strict=False)]
        return Course(cumulative, steps, [self._total(way, places[:place] + places[place + 1 :]) for place in places])


def _prior_name(spec: Spec, prepared: Prepared) -> str:
    def name(own: Spec) -> str:
        if own.is_single:
            return priors.name(priors.build(priors.chosen(own.model.kind, own.prior)))
        return prior_name(own.model) if isinstance(own.model, Special) else f"{own.method} method"

    return " and ".join(dict.fromkeys(name(own) for _, own, _ in members(spec, prepared)))


def _contrasts(study: Study, level: float) -> list[ContrastEstimate]:
    posterior = study.model.distributions(prior_centre(study.model, study.reading), study.width)[1]
    return Estimation(posterior, study.model.vocabulary.names, level).contrasts(study.reading)


def _described(study: Study, spec: Spec, prepared: Prepared) -> StudyResult:
    statistics = [f"{each.statistic}({each.df:,}) = {number(each.value)}" for each in building.samples(spec, prepared)]
    texts = {hypothesis.name: hypothesis.text for hypothesis in study.reading.hypotheses}
    return StudyResult(
        study.label,
        study.model.n,
        "".join(statistics),
        "".join(each.meaning for each in prepared.samples if each.descriptives),
        texts,
        _contrasts(study, spec.credible_level),
    )
