"""Keeping a gallery's stored model right as recordings come and go."""

from collections.abc import Sequence
from dataclasses import replace

from idspace.arrays import Array
from idspace.errors import IdspaceError
from idspace.gallery.contents import Contents, StoredObservation
from idspace.gallery.stored_means import StoredMeans
from idspace.kinds.observation import Layout
from idspace.notes import note
from idspace.recognition import training_subset
from idspace.recognition.blocks import BlockCache
from idspace.recognition.lookalikes import alike_under, held_out_mistakes, mistaken_for
from idspace.recognition.model import Model
from idspace.recognition.pretrained import Pretrained, probed_among
from idspace.recognition.roster import why_not_covered
from idspace.recognition.training import Trained, train

# A large gallery retrains when it has grown by this factor, so that the cost of each addition is flat.
GROWTH = 1.25


def update(
    contents: Contents, added: Sequence[StoredObservation] = (), removed: Sequence[StoredObservation] = ()
) -> None:
    """Bring the stored model up to date. A small gallery retrains, and a large one mostly keeps its model."""
    if not contents.store.count():
        contents.forget_model()
    elif _must_retrain(contents, added, removed):
        retrain(contents, added)
    elif added or removed:
        model = contents.model()
        if model.layout == contents.roster().main_layout:
            _update_references(contents, model, added, removed)
        else:
            retrain(contents, added)


def change_method(contents: Contents, method: str | Pretrained | None) -> None:
    """Make `method` the gallery's, if it is given and new. The next `update` then retrains."""
    store = contents.store
    if method is None or contents.has_method(method):
        return
    contents.set_method(method)
    for observation in contents.observations():
        if observation.person and (cause := why_unusable(contents, observation.layout)):
            raise IdspaceError(f"{observation.name} is enrolled, but {cause}")
    contents.forget_model()
    for site in (site for site, recordings in store.sites().items() if not recordings):
        note(f"the site {site} is dropped, as its correction was for the old method: adapt again")
    store.drop("site")


def why_unusable(contents: Contents, layout: Layout) -> str | None:
    """Why the gallery cannot take a recording of `layout`, if it cannot."""
    if contents.pretrained is None:
        return None
    return why_not_covered(contents.kind, layout, contents.pretrained.model.layout)


def train_on(
    contents: Contents, observations: Sequence[StoredObservation], layout: Layout, cache: BlockCache
) -> Trained:
    """A model on `layout`, from stored `observations` that cover it. Those of sites are not trained on."""
    training = [each for each in observations if each.site is None]
    return train(contents.method(), training, layout, calibrate=True, cache=cache)


def retrain(contents: Contents, added: Sequence[StoredObservation] = ()) -> None:
    """Train on the stored samples, and make every template and reference anew."""
    layout = contents.roster().main_layout
    # The old model has not seen a single new recording, so it can judge that without a fit of its own.
    if len(added) == 1 and contents.trained_at and (old := contents.model()).layout == layout:
        covered = contents.covering(added, layout)
        _note_lookalikes(contents, old, covered, old.templates(covered))
        added = ()  # nothing is left to judge

    observations = contents.covering(contents.observations(), layout)
    cache = StoredMeans(contents.store, observations)
    trained = train_on(contents, observations, layout, cache)
    cache.drop_unused()
    model = trained.model
    templates = trained.templates(observations, cache)
    contents.forget_model()
    contents.put_model(model)
    contents.put_templates(observations, templates)
    contents.put_references(model.reference_rows(observations, templates))

    enrolled = [each for each in observations if each.person is not None]
    contents.store.set("large", training_subset.is_large(enrolled))
    mistakes = held_out_mistakes(trained, {each.digest for each in added}, contents.pretrained is not None)
    _note_mistakes(added, [mistakes.get(each.digest) for each in added])


def _must_retrain(
    contents: Contents, added: Sequence[StoredObservation], removed: Sequence[StoredObservation]
) -> bool:
    if not contents.trained_at or any(each.row.trained for each in removed):
        return True
    people = {each.person for each in added if each.person is not None}
    if not people or contents.pretrained:
        return False
    store = contents.store
    if store.settings()["large"] == "False" or store.count() > GROWTH * contents.trained_at:
        return True
    # A model of few people has no directions to spare for one whom it has not seen.
    has_newcomer = any(not any(row.trained for row in store.rows_of(person)) for person in people)
    return has_newcomer and len(store.people()) <= training_subset.MOST_PEOPLE


def _update_references(
    contents: Contents, model: Model, added: Sequence[StoredObservation], removed: Sequence[StoredObservation]
) -> None:
    added = contents.covering(added, model.layout)
    templates = model.templates(added)
    contents.put_templates(added, templates)
    _note_lookalikes(contents, model, added, templates)
    for person in {each.person for each in (*added, *removed) if each.person is not None}:
        contents.store.drop("reference", person)
        own = contents.covering(contents.observations_of(person), model.layout)
        contents.put_references(model.reference_rows(own, [each.templates for each in own]))
    if contents.pretrained:
        _update_tail(contents, contents.pretrained)


def _update_tail(contents: Contents, pretrained: Pretrained) -> None:
    """Set the threshold for those who are now enrolled, from their stored templates."""
    probed = probed_among([each for each in contents.observations() if each.person is not None])
    references = contents.references(pretrained.model)
    tail = pretrained.tail_for(references, probed, [each.templates for each in probed])
    contents.put_model(replace(pretrained.model, tail=tail))


def _note_lookalikes(
    contents: Contents, model: Model, added: Sequence[StoredObservation], templates: Sequence[Array]
) -> None:
    """Point out what looks like someone else to the stored `model`, whose references lack the `added`."""
    people = [each.person for each in added]
    if any(people):
        references = contents.references(model)
        alike = alike_under(model, len(references.people), contents.pretrained is not None)
        _note_mistakes(added, mistaken_for(references, model.as_probes(templates), people, alike))


def _note_mistakes(observations: Sequence[StoredObservation], others: Sequence[str | None]) -> None:
    for observation, other in zip(observations, others, strict=True):
        if other and observation.person:
            note(f"{observation.name} is filed as {observation.person}, but looks far more like {other}")
