"""Finding the walks in a video or in masks, or else the reason why there is none."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.files import STACKS, ending
from idspace.io.masks import read_masks
from idspace.kinds.options import ReadOptions
from idspace.kinds.silhouette.passes import CROWDED, CUT_OFF, Pass, find_passes
from idspace.kinds.silhouette.period import Rhythm, find_rhythm
from idspace.vision.figures import Figure, find_figure

MASK_RATE = 25  # frames a second, unless the user gives a rate
# Frames that are held for a second search. At MASK_RATE they last 80 s, which is more steps than are kept.
RESERVE_FRAMES = 2_000

NO_FIGURE = "no moving figure is seen for a whole step"
NO_RHYTHM = (
    "the figure does not repeat a step, as a walker does; "
    "if this is slow motion, or its frame rate is misstated, give the rate of filming with --rate"
)


def frames_and_figures(content: Path | Array, options: ReadOptions) -> Iterator[tuple[Array, Figure | None]]:
    """Read a recording frame by frame, and find the main figure in each.

    Parameters
    ----------
    content : Path or ndarray
        A video, a folder of masks, or a stack of masks in a file or in memory.
    options : ReadOptions
        Only `rate` is used.

    Yields
    ------
    frame : ndarray of shape (height, width)
        The mask, or the video's frame in grey.
    figure : Figure or None
        The figure in it, if there is one.
    """
    if not isinstance(content, Path) or content.is_dir() or ending(content) in STACKS:
        rate = options.rate or MASK_RATE
        for index, mask in enumerate(read_masks(content)):
            yield mask, find_figure(mask, time=index / rate)
    else:
        # These load PyAV, which masks do not need.
        from idspace.io.video import read_frames
        from idspace.vision.foreground import segment

        yield from segment(read_frames(content, options.rate))


def find_walks(figures: Iterable[Figure | None]) -> Iterator[tuple[Pass, Rhythm]]:
    """Find the passes that have a gait period.

    A figure that touches the edge of the frame may have lost a part, so the first search leaves it out. Only
    if that finds no walk does a second search admit figures whose crown or soles touch the edge.

    Parameters
    ----------
    figures : iterable of Figure or None
        The figure in each frame, where there is one.

    Yields
    ------
    walk : Pass
        The normalised silhouettes.
    rhythm : Rhythm
        Their gait period.

    Raises
    ------
    InputError
        If there is no walk. The message gives the main reason.
    """
    found_walk = False
    reserve: deque[Figure] = deque(maxlen=RESERVE_FRAMES)
    dropped: Counter[str] = Counter()

    def filling_reserve() -> Iterator[Figure]:
        for figure in filter(None, figures):
            if not found_walk:
                reserve.append(figure)
            yield figure

    for walk in _periodic_passes(filling_reserve(), dropped, tightly_framed=False):
        found_walk = True
        yield walk

    if not found_walk and dropped[CUT_OFF]:
        # The second search counts the other reasons afresh. A crowd may have passed before the reserve began.
        dropped = Counter({CROWDED: dropped[CROWDED]})
        for walk in _periodic_passes(reserve, dropped, tightly_framed=True):
            found_walk = True
            yield walk

    if not found_walk:
        raise InputError(f"no gait cycle found: {_main_reason(dropped)}")


def _periodic_passes(
    figures: Iterable[Figure], dropped: Counter[str], tightly_framed: bool
) -> Iterator[tuple[Pass, Rhythm]]:
    """Yield the passes that have a gait period, and count all other frames in `dropped`."""
    for walk in find_passes(figures, dropped, tightly_framed):
        rhythm = find_rhythm(walk.frames, walk.rate)
        if rhythm:
            yield walk, rhythm
        else:
            dropped[NO_RHYTHM] += len(walk.frames)


def _main_reason(dropped: Counter[str]) -> str:
    """Choose what to tell the user, from the number of frames that were dropped for each reason."""
    if dropped[CROWDED]:
        return CROWDED
    # Cut-off frames count half, since even a good walk has some where it enters and leaves the view.
    cut_off = dropped[CUT_OFF] // 2
    if not cut_off and not dropped[NO_RHYTHM]:
        return NO_FIGURE
    return CUT_OFF if cut_off >= dropped[NO_RHYTHM] else NO_RHYTHM
