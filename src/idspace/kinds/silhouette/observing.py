"""The walkers of a recording as observations: the main subject first, or the one that the user names."""

from collections import deque
from collections.abc import Iterable, Iterator

from idspace.errors import InputError
from idspace.kinds.observation import Observation
from idspace.kinds.silhouette.period import LONGEST_STEP
from idspace.kinds.silhouette.survey import Survey
from idspace.kinds.silhouette.walkers import Walker
from idspace.kinds.subject import numbered_subject
from idspace.names import counted
from idspace.notes import note
from idspace.vision.figures import FrameFigures
from idspace.vision.trails import box_at, halfway

# The main subject is this many times as tall as each other walker, in the picture...
CLEARLY_TALLER = 1.5
# ...or walks this many times as long, while the other is at most so much taller.
CLEARLY_LONGER, SLIGHTLY_TALLER = 2, 1.2

HOW_TO_CHOOSE = (
    "cut the video, or choose with --subject N, counting in the order in which they appear; "
    "`inspect --picture` shows the numbers"
)


def observe_walkers(frames: Iterable[FrameFigures], subject: str | None) -> Iterator[Observation]:
    """Observe everyone who walks in a recording.

    Parameters
    ----------
    frames : iterable of FrameFigures
        What is found in each of its frames.
    subject : str or None
        The number of the only walker who is wanted.

    Returns
    -------
    iterator of Observation
        The main subject, and then the others in the order in which they appear.

    Raises
    ------
    InputError
        If nobody walks in it. The message gives the main reason.
    """
    survey = Survey()
    deque(survey.tracks(frames), maxlen=0)
    return observations_of(survey, subject)


def observations_of(survey: Survey, subject: str | None) -> Iterator[Observation]:
    """What `observe_walkers` gives, for a finished `survey`."""
    if not survey.walkers:
        raise InputError(f"no gait cycle found: {survey.refusal()}")
    walkers = in_order_of_appearance(survey.walkers)
    if subject is not None:
        yield _observation(numbered_subject(walkers, subject, "walker"))
        return
    main = max(walkers, key=lambda walker: walker.height**2 * walker.seconds)
    doubt = _doubt_about(main, survey)
    yield _observation(main, doubt and f"{doubt}: {HOW_TO_CHOOSE}")
    yield from (_observation(walker) for walker in walkers if walker is not main)


def in_order_of_appearance(walkers: list[Walker]) -> list[Walker]:
    """The order in which `--subject` counts. Those who appear at once are counted from the left."""
    return sorted(walkers, key=lambda walker: tuple(walker.trail[0, :2]))


def _doubt_about(main: Walker, survey: Survey) -> str | None:
    """Why `main` is not clearly the person whom the recording is of, if they are not."""
    if not all(_dominates(main, other) for other in survey.walkers if other is not main):
        return (
            f"of {counted(len(survey.walkers), 'walker')}, none is clearly the nearest or the longest in view"
        )
    taller = [other.stay for other in survey.others if other.height > CLEARLY_TALLER * main.height]
    seconds_beside = sum(max(0, own.shared_with(other)) for own in main.stays for other in taller)
    if seconds_beside > main.seconds / 2:
        return "the walker may be a bystander, since someone nearer is in view who gives no steps"
    return None


def _dominates(main: Walker, other: Walker) -> bool:
    is_longer = (
        main.seconds >= CLEARLY_LONGER * other.seconds and other.height < SLIGHTLY_TALLER * main.height
    )
    return is_longer or main.height >= CLEARLY_TALLER * other.height


def _observation(walker: Walker, doubt: str | None = None) -> Observation:
    if walker.is_slow:
        note(f"a step lasts over {LONGEST_STEP} s; if this is slow motion, --rate gives the true times")
    trail = walker.trail
    start, end = (round(float(time), 3) for time in walker.walking)
    return Observation(
        walker.cycles.samples(), box_at(trail, halfway(trail)), start, end, doubt=doubt, trail=trail
    )
