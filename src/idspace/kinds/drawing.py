"""What the kinds' previews share."""

from collections.abc import Iterable

from matplotlib.axes import Axes

from idspace.arrays import Array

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
