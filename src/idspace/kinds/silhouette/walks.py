"""What one track gives: the gait cycles of its passes, and the reason for each frame that is dropped."""

from typing import NamedTuple

import numpy as np

from idspace.arrays import Array
from idspace.kinds.silhouette.judging import faults_of_steps
from idspace.kinds.silhouette.passes import Pass, find_passes
from idspace.kinds.silhouette.period import LONGEST_STEP, Rhythm, find_rhythm
from idspace.kinds.silhouette.reasons import Dropped, Reason
from idspace.kinds.silhouette.steps import Cycle, cycles_of
from idspace.vision.figure_tracks import FigureTrack
from idspace.vision.figures import Figure


class Walk(NamedTuple):
    """A pass in which someone walks."""

    times: Array  # of its frames, in seconds
    rate: float  # frames a second
    rhythm: Rhythm
    cycles: list[Cycle]


class JudgedTrack(NamedTuple):
    """A track, with what was made of it.

    Attributes
    ----------
    number : int
        That of the `FigureTrack`.
    figures : list of Figure
        All of its figures.
    walks : list of Walk
        Its passes that have steps.
    dropped : Dropped
        The reason for each figure that is in none of those steps.
    """

    number: int
    figures: list[Figure]
    walks: list[Walk]
    dropped: Dropped

    @property
    def trail(self) -> Array:
        """Where the figures are, as `idspace.vision.trails` has it. Merged ones would show two people."""
        figures = [figure for figure in self.figures if not figure.merged] or self.figures
        return np.array([(figure.time, *figure.box) for figure in figures])

    @property
    def used(self) -> list[Figure]:
        """The figures that are not dropped."""
        return [figure for figure in self.figures if figure.time not in self.dropped]


def judge(track: FigureTrack) -> JudgedTrack:
    """Find the walks in a track.

    Parameters
    ----------
    track : FigureTrack
        The figures of one person, or of something else.

    Returns
    -------
    JudgedTrack
    """
    dropped = Dropped()
    walks = []
    for each in find_passes(track.figures, dropped):
        rhythm = find_rhythm(each.frames, each.rate)
        if rhythm is None:
            dropped.add(each.times, _why_no_rhythm(each))
        elif cycles := cycles_of(each, rhythm, dropped):
            walks.append(Walk(each.times, each.rate, rhythm, cycles))

    # A frame that a dropped step shares with a good one is used.
    for step in (step for walk in walks for cycle in walk.cycles for step in cycle):
        for time in step.times.tolist():
            dropped.pop(time, None)
    in_a_walk = {time for walk in walks for time in walk.times.tolist()}
    dropped.add((figure.time for figure in track.figures if figure.time not in in_a_walk), Reason.BRIEF)
    return JudgedTrack(track.number, track.figures, walks, dropped)


def _why_no_rhythm(walk: Pass) -> Reason:
    """The pass is judged as if it were one long step."""
    (fault,) = faults_of_steps(walk.frames, np.ones((1, len(walk.frames))), walk.may_have_holes)
    is_brief = len(walk.frames) < LONGEST_STEP * walk.rate
    return Reason.BRIEF if is_brief else fault or Reason.NO_RHYTHM
