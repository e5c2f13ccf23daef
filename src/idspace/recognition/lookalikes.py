"""Recordings that look far more like someone else than like the person they are filed under."""

from collections.abc import Sequence

import numpy as np

from idspace.arrays import Array
from idspace.errors import IdspaceError
from idspace.recognition.encoding import Encoded
from idspace.recognition.recognizer import Recognizer
from idspace.recognition.references import References

ALIKE, FAR_MORE = 0.75, 0.3  # cosines: above nearly all strangers', and a wide margin


def mistaken_for(references: References, probes: Sequence[Array], people: Sequence[str]) -> list[str | None]:
    """Who each probe looks far more like than its own person, if anyone. `references` must not hold it."""
    if references.starts is not None or not probes:
        return [None] * len(probes)
    columns = {person: column for column, person in enumerate(references.people)}
    best, scores = references.best(probes, 1)
    own = [
        probe[0] @ references.rows[columns[p]] if p in columns else 0
        for probe, p in zip(probes, people, strict=True)
    ]
    wrong = (scores[:, 0] >= ALIKE) & (scores[:, 0] - own >= FAR_MORE)
    return [
        references.people[column] if flag else None for column, flag in zip(best[:, 0], wrong, strict=True)
    ]


def held_out_mistakes(
    recognizer: Recognizer, recordings: Sequence[Encoded], people: Sequence[str], new: Sequence[int]
) -> dict[int, str]:
    """`mistaken_for` of the `new` recordings, left out by halves: a model believes what it was taught."""
    found: dict[int, str] = {}
    new = sorted(new, key=people.__getitem__)
    for half in () if recognizer.encoder.method.nearest else (new[::2], new[1::2]):
        rest = np.setdiff1d(np.arange(len(people)), half)
        if not half or not rest.size:
            continue
        training = [recordings[i] for i in rest], [people[i] for i in rest]
        try:
            model = Recognizer.fit(*training, choices=recognizer.choices)
        except IdspaceError:
            continue
        if model.outside or len(set(training[1])) > 5:  # other methods' cosines say little among few people
            others = mistaken_for(
                model.enroll(*training),
                model.probes([recordings[i] for i in half]),
                [people[i] for i in half],
            )
            found |= {index: other for index, other in zip(half, others, strict=True) if other}
    return found
