"""Answering probes from a gallery's model."""

import logging
from collections.abc import Callable, Iterator, Sequence

from idspace.arrays import Array
from idspace.errors import IdspaceError
from idspace.gallery.model import BATCH, Model
from idspace.gallery.results import Candidate, Identification, Verification
from idspace.recognition.encoding import screened
from idspace.recognition.kinds import Reading

ModelFor = Callable[[tuple[str, ...] | None], Model]  # the stored model, or one for fewer joints
log = logging.getLogger("idspace")


def identify(
    model_for: ModelFor, readings: Sequence[Reading], top: int, site: str | None, fpir: float
) -> list[Identification]:
    readings = _usable(model_for(None), readings, fpir)
    results = [Identification(str(reading.recording.path), error=reading.error) for reading in readings]
    for model, places, probes in _probes(model_for, readings):
        people = model.references.people
        threshold = model.tail.threshold(fpir, against=len(people))
        for place, columns, scores in zip(
            places, *model.references.best(probes, top, *model.correction(site)), strict=True
        ):
            candidates = [Candidate(people[c], float(s)) for c, s in zip(columns, scores, strict=True)]
            person = candidates[0].person if scores[0] > threshold else None
            results[place] = Identification(results[place].recording, person, candidates, threshold)
    return results


def verify(
    model_for: ModelFor, readings: Sequence[Reading], person: str, site: str | None, fmr: float
) -> list[Verification]:
    readings = _usable(model_for(None), readings, fmr)
    results = [Verification(str(reading.recording.path), error=reading.error) for reading in readings]
    for model, places, probes in _probes(model_for, readings):
        if person not in model.references.people:
            raise IdspaceError(f"{person!r} is not enrolled")
        column, threshold = model.references.people.index(person), model.tail.threshold(fmr)
        scale, shift = (part[column] for part in model.correction(site)) if site else (1, 0)
        for place, probe in zip(places, probes, strict=True):
            score = float(model.references.scores([probe])[0, column] * scale + shift)
            results[place] = Verification(results[place].recording, score > threshold, score, threshold)
    return results


def _usable(model: Model, readings: Sequence[Reading], rate: float) -> list[Reading]:
    if (doubt := model.tail.doubt(rate)) and not all(reading.error for reading in readings):
        log.info(doubt)
    encoder = model.recognizer.encoder
    return screened(readings, encoder.method, encoder.context, together=False)


def _probes(
    model_for: ModelFor, readings: Sequence[Reading]
) -> Iterator[tuple[Model, list[int], list[Array]]]:
    """Batches of probes, with their places among `readings` and the model for the joints that they have."""
    encoder = model_for(None).recognizer.encoder
    groups: dict[tuple[str, ...] | None, list[int]] = {}
    for place, reading in enumerate(readings):
        if not reading.error:
            groups.setdefault(encoder.narrowed(reading.samples), []).append(place)
    for joints, places in groups.items():
        model = model_for(joints)
        for batch in (places[start : start + BATCH] for start in range(0, len(places), BATCH)):
            encoded = model.recognizer.encoder.encode([readings[place].samples for place in batch])
            yield model, batch, model.recognizer.probes(encoded)
