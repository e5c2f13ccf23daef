"""A gallery's recognisers: the stored one, and those that are trained for another layout."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from idspace.arrays import Array
from idspace.gallery.contents import Contents, StoredObservation
from idspace.kinds.observation import Layout
from idspace.recognition.blocks import BlockCache
from idspace.recognition.model import Model
from idspace.recognition.recogniser import Recogniser
from idspace.recognition.scrutiny import Scrutiny


def recogniser_on(contents: Contents, layout: Layout, site: str | None = None) -> Recogniser:
    """The recogniser of `layout`, corrected for `site`. If it is not the stored one, it is trained now."""
    model = contents.model() if contents.trained_at else None
    if model is None or model.layout != layout:
        return _trained_now(contents, layout, site)
    recogniser = Recogniser(model, contents.references(model))
    if site is None:
        return recogniser
    if not contents.store.sites()[site]:
        return replace(recogniser, correction=contents.kept_correction(site, recogniser.people))
    return recogniser.at_site(site_probes(contents, site, model))


def site_probes(contents: Contents, site: str, model: Model) -> list[Array]:
    """The recordings of `site` as probes of the stored `model`."""
    recorded = [each for each in contents.observations_of(None) if each.site == site]
    return model.as_probes([each.templates for each in contents.covering(recorded, model.layout)])


def _trained_now(contents: Contents, layout: Layout, site: str | None) -> Recogniser:
    from idspace.gallery.upkeep import train_on

    observations, cache = contents.covering(contents.observations(), layout), BlockCache()
    trained = train_on(contents, observations, layout, cache)
    model, templates = trained.model, trained.templates(observations, cache)
    recogniser = Recogniser(model, model.references(observations, templates))
    if site is None:
        return recogniser
    at_site = [rows for each, rows in zip(observations, templates, strict=True) if each.site == site]
    return recogniser.at_site(model.as_probes(at_site))


def scrutiny_of(contents: Contents, recogniser: Recogniser, is_stored: bool) -> Scrutiny:
    """The scrutiny of a recogniser's matches. It reads from the store, so it lasts while that is open."""
    model = recogniser.model

    def observations_of(person: str) -> list[StoredObservation]:
        return contents.covering(contents.observations_of(person), model.layout)

    def templates_of(observations: Sequence[Any]) -> list[Array]:
        return [each.templates for each in observations] if is_stored else model.templates(observations)

    lone_tail = contents.pretrained.lone_tail if contents.pretrained else None
    return Scrutiny(recogniser, contents.kind, observations_of, templates_of, lone_tail)
