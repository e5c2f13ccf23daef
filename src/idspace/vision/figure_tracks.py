"""Following figures from frame to frame, through crossings and short occlusions."""

from collections.abc import Iterable, Iterator
from itertools import count
from math import log
from typing import NamedTuple

from idspace.vision.assignment import NO_MATCH, best_pairs
from idspace.vision.clothes import clothes_distance
from idspace.vision.figures import Figure, FrameFigures

LONGEST_TRACK = 1_000  # frames; a longer track is given in parts, so that memory stays bounded
LONGEST_HIDDEN = 1.5  # seconds for which a figure may be lost within the frame
LONGEST_BREAK = 0.25  # seconds, if it was last seen at the side, where another may enter, or in cropped masks

# A figure continues a track only if it is within all of these of what the track expects.
REACH, REACH_A_SECOND = 0.4, 0.6  # body heights
MOST_GROWTH = log(1.7)
MOST_CHANGE_OF_CLOTHES = 0.28
MEMORY = 0.7  # the weight of the past in a track's speed, height and clothes, from one frame to the next

# Two figures get in each other's way if they share this much of the narrower one's width.
LEAST_OVERLAP = 0.25
# The network outlines a person well before anyone who is under this share of their height. In a mask, even
# someone far smaller becomes part of the figure.
SPOILING_HEIGHT, SPOILING_HEIGHT_IN_MASKS = 0.6, 0.25
FRAMES_TO_ESTABLISH = 5  # what is seen for fewer is not yet taken for someone who can hide
NEWCOMER_HANDICAP = 1  # added to its costs


class FigureTrack(NamedTuple):
    """One person over time, or whatever else was found.

    Attributes
    ----------
    number : int
        The parts of a long track have the same.
    figures : list of Figure
        In order of time. Those that overlap someone else are marked as `merged`.
    """

    number: int
    figures: list[Figure]


class _OpenTrack:
    """A track that may go on. What it expects is learned only from figures that overlap nobody."""

    def __init__(self, number: int, first: Figure) -> None:
        self.number = number
        self.figures = [first]
        self.last_clear = first
        self.clear_frames = 1
        self.present_at = first.time  # when it was last seen, or hidden in another's figure
        self.speed = 0.0  # pixels a second, to the right
        self.height = first.height
        self.clothes = first.clothes
        self.seen_beside: set[int] = set()  # the tracks that are thus known to be of others

    def expected(self, time: float) -> Figure:
        last = self.last_clear
        moved = self.speed * (time - last.time)
        return last._replace(left=last.left + moved, middle=last.middle + moved)

    def cost(self, figure: Figure) -> float:
        last = self.last_clear
        seconds = figure.time - last.time
        across = abs(figure.middle - last.middle - self.speed * seconds)
        down = abs(figure.top + figure.height / 2 - last.top - last.height / 2)
        shares_of_limits = (
            max(across, down) / self.height / (REACH + REACH_A_SECOND * seconds),
            abs(log(figure.height / self.height)) / MOST_GROWTH,
            clothes_distance(figure.clothes, self.clothes) / MOST_CHANGE_OF_CLOTHES,
        )
        # One badly outlined frame starts a track of its own, which must not take over from the true one.
        handicap = NEWCOMER_HANDICAP * (self.clear_frames < FRAMES_TO_ESTABLISH)
        return handicap + sum(shares_of_limits) if max(shares_of_limits) < 1 else NO_MATCH

    def add(self, figure: Figure) -> None:
        self.figures.append(figure)
        self.present_at = figure.time
        if figure.merged and not self.last_clear.merged:
            return
        speed = (figure.middle - self.last_clear.middle) / (figure.time - self.last_clear.time)
        self.speed += (1 - MEMORY) * (speed - self.speed)
        self.height += (1 - MEMORY) * (figure.height - self.height)
        if self.clothes is not None and figure.clothes is not None:
            self.clothes = MEMORY * self.clothes + (1 - MEMORY) * figure.clothes
        self.last_clear = figure
        self.clear_frames += 1

    def is_over(self, time: float) -> bool:
        last = self.last_clear
        can_hide = self.clear_frames >= FRAMES_TO_ESTABLISH and not (last.at_side or last.fills_frame)
        return time - self.present_at > (LONGEST_HIDDEN if can_hide else LONGEST_BREAK)

    def taken(self) -> FigureTrack:
        """Hand over the figures so far."""
        figures, self.figures = self.figures, []
        return FigureTrack(self.number, figures)


def tracks_of(frames: Iterable[FrameFigures]) -> Iterator[FigureTrack]:
    """Link the figures of each frame into tracks.

    Parameters
    ----------
    frames : iterable of FrameFigures
        In order of time.

    Yields
    ------
    FigureTrack
        Each track as soon as it ends.
    """
    tracks: list[_OpenTrack] = []
    numbers = count()
    for frame in frames:
        ended = [track for track in tracks if frame.follows_cut or track.is_over(frame.time)]
        for track in tracks:
            if track.figures and (track in ended or len(track.figures) == LONGEST_TRACK):
                yield track.taken()
        tracks = [track for track in tracks if track not in ended]
        tracks += [_OpenTrack(next(numbers), figure) for figure in _link(tracks, frame.figures, frame.time)]
    yield from (track.taken() for track in tracks if track.figures)


def _link(tracks: list[_OpenTrack], figures: list[Figure], time: float) -> list[Figure]:
    """Add each figure to its track, and return those that start new ones."""
    if len(tracks) == len(figures) == 1 and tracks[0].cost(figures[0]) < NO_MATCH:
        tracks[0].add(figures[0])  # mostly one person is alone, with nobody to be confused with or hidden by
        return []

    pairs = best_pairs([[track.cost(figure) for figure in figures] for track in tracks])
    seen = {tracks[row]: figures[column] for row, column in pairs.items()}
    established = [track for track in tracks if track.clear_frames >= FRAMES_TO_ESTABLISH]
    for track in seen:
        track.seen_beside |= {other.number for other in established if other in seen and other is not track}

    # Someone who is not seen may be part of another's silhouette, so where they should be counts too.
    places = {track: seen.get(track) or track.expected(time) for track in established}
    for track, figure in seen.items():
        in_the_way = [
            other for other in places if other.number in track.seen_beside and _spoils(places[other], figure)
        ]
        track.add(figure._replace(merged=True) if in_the_way else figure)
        for other in in_the_way:
            other.present_at = time

    unlinked = (figure for column, figure in enumerate(figures) if column not in pairs.values())
    return [figure for figure in unlinked if not _join_as_crowd(figure, places, seen)]


def _join_as_crowd(figure: Figure, places: dict[_OpenTrack, Figure], seen: dict[_OpenTrack, Figure]) -> bool:
    """If `figure` covers two people who are not seen by themselves, give it to both, and return True."""
    covered = [track for track, place in places.items() if track not in seen and _spoils(place, figure)]
    crowd = [track for track in covered if any(other.number in track.seen_beside for other in covered)]
    for track in crowd:
        seen[track] = figure._replace(merged=True)
        track.add(seen[track])
    return bool(crowd)


def _spoils(other: Figure, figure: Figure) -> bool:
    """Whether `other` is large enough, and near enough, to spoil the outline of `figure`."""
    shared_width = min(other.left + other.width, figure.left + figure.width) - max(other.left, figure.left)
    shared_height = min(other.top + other.height, figure.top + figure.height) - max(other.top, figure.top)
    least_share = SPOILING_HEIGHT_IN_MASKS if figure.heading is None else SPOILING_HEIGHT
    return (
        other.height > least_share * figure.height
        and shared_width > LEAST_OVERLAP * min(other.width, figure.width)
        and shared_height > 0
    )
