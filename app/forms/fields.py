"""A whole form to a spec, and a shared result back to a form."""

from typing import Any

from oddsmith.app import priors
from oddsmith.app.formatting import plain
from oddsmith.app.forms import menu, series
from oddsmith.app.forms.models import READERS
from oddsmith.app.forms.source import Source
from oddsmith.app.kinds import AnovaScales, OnCorrelation, OnEffect
from oddsmith.app.result import Record
from oddsmith.app.spec import Spec, methods_for, parse_spec
from oddsmith.app.store.store import Form

_SWITCHES = ("separate_slopes", "standardize", "unequal_variances")
_KINDS = {"delta": "t_test", "rho": "correlation"}


def to_spec(source: Source) -> Spec:
    workspace, get = source.workspace, source.get
    model = source.shared.model.model_dump() if source.shared else (READERS | series.READERS)[workspace.kind](source)
    switches = {"linear": _SWITCHES, "summary": ("unequal_variances",), "regression": ("standardize",)}.get(
        model["kind"], ()
    )
    model |= {name: bool(get(name)) for name in switches}
    return parse_spec(
        {
            "dataset": workspace.dataset,
            "based_on": workspace.based_on if source.shared else None,
            "registration": source.shared.registration if source.shared else workspace.based_on,
            "freeze": {"levels": series.typed_levels(source) if model["kind"] == "linear" else {}}
            if source.is_registration
            else None,
            "model": model,
            **dict(
                source.shared.preparation
                if source.shared
                else source.description.preparation
                if source.description
                else {}
            ),
            "hypotheses": get("hypotheses"),
            "title": " ".join(get("title").split()),
            "notes": get("notes"),
            **({"prior": _prior(source, _KINDS[name])} if (name := menu.parameter(source)) else _method(source, model)),
            "anova": _scales(source)
            if workspace.kind == "anova" or (get("anova") and model["kind"] in ("linear", "summary"))
            else None,
            "prior_weights": {name: source.number(f"weight-{name}", "a prior weight", 1) for name in source.weighted},
            "fail_safe": get("fail_safe", "complement"),
            "credible_level": source.share("credible_level", "The credible interval's level", 95, 50, 99.99),
            "estimate_under": get("estimate_under") or None,
        }
    )


def _method(source: Source, model: dict[str, Any]) -> dict[str, Any]:
    if not (own := methods_for(model["kind"], model.get("unequal_variances"))):
        return {}
    method = source.get("method", own[0]) if own[1:] else own[0]
    return {
        "method": method,
        "fraction": source.number("fraction", "the fraction", 1) if method == "approximate" else 1,
        "prior_width": source.number("prior_width", "the prior's width", 1),
    }


def _scales(source: Source) -> dict[str, float]:
    return {name: source.number(f"scale-{name}", "a prior's scale", default) for name, default in AnovaScales()}


def _prior(source: Source, kind: str) -> object:
    choice = source.get("prior")
    if choice == "words":
        sure = source.share("sure", "How sure you are", 90, 1, 99.9)
        return {"family": source.get("shape"), "probability": sure, "within": source.number("within", "the size")}
    if choice != "own":
        preset = priors.PRESETS[kind].get(choice)
        return priors.chosen(kind, preset.prior if preset else None)
    scale = source.number("scale", "the prior's scale")
    if kind == "correlation":
        return {"family": "beta", "width": scale}
    df = source.number("df", "the prior's df") if source.get("family") == "t" else None
    location = source.number("location", "the prior's location", 0)
    return {"family": source.get("family"), "location": location, "scale": scale, "df": df}


def from_record(record: Record) -> Form:
    """The fields that are not about the data."""
    spec = record.spec
    names = [
        *(hypothesis.name for hypothesis in record.result.hypotheses),
        *(record.result.frozen or []),
        *spec.prior_weights,
    ]
    fields = {
        "hypotheses": spec.hypotheses,
        "method": spec.method,
        "fraction": plain(spec.fraction),
        "prior_width": plain(spec.prior_width),
        "fail_safe": spec.fail_safe,
        "credible_level": plain(100 * spec.credible_level),
        "estimate_under": spec.estimate_under or "",
        **{f"weight-{name}": plain(spec.prior_weights.get(name, 1)) for name in dict.fromkeys(names)},
        **{name: "on" for name in _SWITCHES if getattr(spec.model, name, False)},
        **({"anova": "on"} | {f"scale-{name}": repr(own) for name, own in spec.anova} if spec.anova else {}),
        **(_prior_fields(spec.prior) if spec.prior else {}),
    }
    return {name: [value] for name, value in fields.items()}


def _prior_fields(given: OnEffect | OnCorrelation) -> dict[str, str]:
    if preset := next(
        (key for own in priors.PRESETS.values() for key, each in own.items() if each.prior == given), None
    ):
        return {"prior": preset}
    settings = {name: repr(value) for name, value in vars(priors.build(given)).items()}
    return {"prior": "own", "family": given.family, **settings, "df": settings["df"] if given.family == "t" else "3"}
