"""A recogniser: a model, with the people who are enrolled under it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from idspace.arrays import Array, batches
from idspace.recognition.model import Model
from idspace.recognition.references import References
from idspace.recognition.search import best_of, joined
from idspace.recognition.sites import SiteCorrection, fit_site


@dataclass(frozen=True)
class Recogniser:
    """Scores the probes of `model` against `references`, with a site's `correction` if there is one."""

    model: Model
    references: References
    correction: SiteCorrection | None = None

    @property
    def people(self) -> list[str]:
        """Who the columns of the scores stand for."""
        return self.references.people

    def at_site(self, probes: Sequence[Array]) -> Self:
        """This recogniser, corrected for the site at which `probes` were recorded."""
        return replace(self, correction=fit_site(self.references, probes))

    def scores(self, probes: Sequence[Array]) -> Array:
        """Each probe's score against each person, of shape (probes, people)."""
        scores = self.references.scores(probes)
        return self.correction(scores) if self.correction else scores

    def against(self, person: str) -> Self:
        """This recogniser for one person alone, whose scores stay what they are among everyone's."""
        column = [self.references.columns[person]]
        correction = self.correction and SiteCorrection(
            self.correction.scale[column], self.correction.shift[column]
        )
        return replace(self, references=self.references.of(person), correction=correction)

    def best(self, probes: Sequence[Array], count: int) -> tuple[Array, Array]:
        """The columns and the scores of each probe's `count` best people, best first."""
        if self.correction is None:
            return self.references.best(probes, count)
        return joined(
            best_of(self.scores(batch), count) for batch in batches(probes, self.references.batch_size)
        )
