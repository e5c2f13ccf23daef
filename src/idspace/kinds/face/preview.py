"""Drawing the face that is found in a photo."""

import numpy as np
from matplotlib.figure import SubFigure

from idspace.errors import InputError
from idspace.io.images import read_image
from idspace.io.recordings import Recording
from idspace.kinds.drawing import ORANGE, draw_strip
from idspace.kinds.face.alignment import DECODED_SIDE, locate, outline
from idspace.kinds.face.features import masked_views
from idspace.kinds.face.samples import HEIGHT, WIDTH
from idspace.vision.geometry import warp


def draw_face(panel: SubFigure, recording: Recording) -> None:
    """The photo with the outline of its sample, that sample, and the two views that the features take."""
    photo_axes, *view_axes = panel.subplots(1, 4, width_ratios=[2, 1, 1, 1])
    for axes in view_axes:
        axes.set_axis_off()
    try:
        image, matrix = locate(recording)
    except InputError:
        draw_strip(photo_axes, [read_image(recording.content, DECODED_SIDE)], "Photo")
        raise
    draw_strip(photo_axes, [image], "Photo")
    corners = outline(matrix)
    photo_axes.plot(*np.vstack([corners, corners[0]]).T, color=ORANGE, scaley=False)

    face = warp(image, matrix, (WIDTH, HEIGHT))
    masked, unlit = masked_views(face[None])[:, 0]
    views = {"Aligned": face, "Masked": masked, "Lighting removed": unlit}
    for axes, (title, view) in zip(view_axes, views.items(), strict=True):
        draw_strip(axes, [view], title)
