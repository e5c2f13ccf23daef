"""What the kinds' previews share."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from idspace.arrays import Array
from idspace.io.images import Photo, read_photo
from idspace.io.recordings import Recording
from idspace.names import printable

PICTURE_SIDE = 900  # pixels that the shorter side of a drawn photo keeps at least
PICTURE_PIXELS = 1280 * 720  # of a drawn frame, at most
GAP = 0.04  # between images, as a share of their width
# The first colours of whichever style is in use.
BLUE, ORANGE = "C0", "C1"
INK = "#1f2933"


def picture_of(recording: Recording, rate: float | None, seconds: float = 0) -> Photo:
    """The picture in which a recording's boxes lie: a photo, or a video's frame at `seconds`."""
    if not recording.is_video:
        return read_photo(recording.content, PICTURE_SIDE, colour=True)

    from idspace.io.video import stills_at

    (still,) = stills_at(recording.content, rate, [seconds], PICTURE_PIXELS)
    return Photo(still.pixels, still.reduction)


def draw_strip(axes: Axes, images: Iterable[Array], title: str, labels: Iterable[str] = ()) -> None:
    """Draw grey or RGB `images` side by side, with any `labels` in their corners."""
    for place, image in enumerate(images):
        height, width = image.shape[:2]
        left = place * (1 + GAP) * width
        axes.imshow(image, cmap="gray", extent=(left, left + width, height, 0))
        axes.set_xlim(0, left + width)
    for place, label in enumerate(labels):
        axes.text(place * (1 + GAP) * width + 1, 1, label, color="white", va="top", weight="bold")
    axes.set_title(title)
    axes.set_axis_off()


def draw_boxes(axes: Axes, photo: Photo, boxes: Iterable[tuple[tuple[int, int, int, int], str]]) -> None:
    """Draw a photo with boxes, which are in the pixels of its file, and any label above each."""
    height, width = (side * photo.reduction for side in photo.pixels.shape[:2])
    axes.imshow(photo.pixels, cmap="gray", vmin=0, vmax=255, extent=(0, width, height, 0))
    for (x, y, box_width, box_height), label in boxes:
        axes.add_patch(Rectangle((x, y), box_width, box_height, fill=False, color=ORANGE, linewidth=2))
        if label:
            backing = {"color": ORANGE, "pad": 2}
            axes.text(x, y, printable(label), color="white", va="bottom", weight="bold", bbox=backing)
    axes.set_axis_off()
