"""What the kinds' previews share."""

from collections.abc import Iterable

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from idspace.arrays import Array
from idspace.io.images import Photo
from idspace.names import printable

GAP = 0.04  # between images, as a share of their width
# The first colours of whichever style is in use.
BLUE, ORANGE = "C0", "C1"
INK = "#1f2933"


def draw_strip(axes: Axes, images: Iterable[Array], title: str) -> None:
    """Draw grey `images` side by side."""
    for place, image in enumerate(images):
        height, width = image.shape
        left = place * (1 + GAP) * width
        axes.imshow(image, cmap="gray", extent=(left, left + width, height, 0))
        axes.set_xlim(0, left + width)
    axes.set_title(title)
    axes.set_axis_off()


def draw_boxes(axes: Axes, photo: Photo, boxes: Iterable[tuple[tuple[int, int, int, int], str]]) -> None:
    """Draw a photo with boxes, which are in the pixels of its file, and a label above each."""
    height, width = (side * photo.reduction for side in photo.pixels.shape[:2])
    axes.imshow(photo.pixels, cmap="gray", vmin=0, vmax=255, extent=(0, width, height, 0))
    for (x, y, box_width, box_height), label in boxes:
        axes.add_patch(Rectangle((x, y), box_width, box_height, fill=False, color=ORANGE, linewidth=2))
        backing = {"color": ORANGE, "pad": 2}
        axes.text(x, y, printable(label), color="white", va="bottom", weight="bold", bbox=backing)
    axes.set_axis_off()
