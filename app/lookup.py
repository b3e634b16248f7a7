"""What a spec takes from the store: an earlier result's statistics, linked results, and its registration."""

import re
from dataclasses import replace

from oddsmith.app.errors import NotFoundError
from oddsmith.app.result import Prepared, Record, Registration
from oddsmith.app.series.kinds import HIDDEN
from oddsmith.app.spec import Spec
from oddsmith.app.store.store import Store
from oddsmith.engine.errors import InputError

_LINK = re.compile(r"(?:.*/r/)?([\w-]{22})(?:\.json|/)?(?:\?part=(\d{1,3}))?(?:#.*)?")


def completed(store: Store, spec: Spec, prepared: Prepared) -> Prepared:
    """`prepared` has what comes from the spec's dataset."""
    try:
        earlier = store.record(spec.based_on) if spec.based_on else None
        if earlier:
            given, stored = ((own.model.selection, own.preparation) for own in (spec, earlier.spec))
            if spec.dataset or earlier.spec.freeze or given != stored:
                raise InputError("An analysis based on another takes no dataset, and the same columns and steps.")
            _keep_pairs_hidden(spec, earlier)
            prepared = earlier.prepared if spec.model.selection else Prepared(linked=earlier.linked)
        if spec.model.links != [HIDDEN] * len(prepared.linked):
            prepared = replace(prepared, linked=[_linked(store, link) for link in spec.model.links])
        return replace(prepared, registration=_registration(store, spec, earlier))
    except NotFoundError as error:
        raise InputError(str(error)) from None


def _keep_pairs_hidden(spec: Spec, earlier: Record) -> None:
    has_pairs = earlier.summary and (earlier.summary.counts == 2).any()
    if has_pairs and spec.model.has_own_spreads and not earlier.spec.model.has_own_spreads:
        raise InputError(
            "Each group's own variance or slopes would give away the rows of a group of two. "
            "They can be chosen only with the data."
        )


def linked(store: Store, link: str) -> tuple[str, int, Record]:
    """Its id and part, and that part. Nothing is ever fetched from the address."""
    try:
        if not (match := _LINK.fullmatch(link.strip())):
            raise NotFoundError
        return match[1], (part := int(match[2] or 0)), store.record(match[1]).part(part)
    except NotFoundError:
        raise InputError(f"“{link}” is not the link of a result on this server. Import its zip here first.") from None


def _linked(store: Store, link: str) -> Record:
    record = linked(store, link)[2]
    if record.spec.freeze or record.result.studies or record.result.plan:
        raise InputError(f"“{link}” is a registration, a plan or a combination. Give the link of one study's result.")
    return replace(record, spec=record.spec.untitled)


def _registration(store: Store, spec: Spec, earlier: Record | None) -> Registration | None:
    if spec.registration is None:
        return None
    try:
        found, came_first = store.analysis(spec.registration), None
    except NotFoundError:
        if earlier and earlier.spec.registration == spec.registration:  # its owner has deleted it since
            return None
        raise
    if not found.record or not found.record.spec.freeze:
        raise InputError("That result is no registration.")
    if spec.dataset:
        came_first = store.uploaded(spec.dataset) < found.created
    elif earlier and (known := earlier.result.registration) and known.id == found.id:
        came_first = known.data_came_first
    elif spec.based_on and store.analysis(spec.based_on).created < found.created:
        came_first = True
    return Registration(found.id, found.created, found.record, came_first)
