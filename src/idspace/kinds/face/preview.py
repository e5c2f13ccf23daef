"""Drawing the faces that are found in a photo or a video."""

from dataclasses import replace

from matplotlib.figure import SubFigure

from idspace.errors import InputError
from idspace.io.recordings import Recording
from idspace.kinds.drawing import draw_boxes, draw_strip, picture_of
from idspace.kinds.face.features import masked_views
from idspace.kinds.face.samples import Faces
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions
from idspace.vision.trails import halfway


def draw_faces(panel: SubFigure, kind: Kind[Faces], recording: Recording, options: ReadOptions) -> None:
    """The picture with each face's number, the subject's sample, and the views that the features take."""
    photo_axes, *view_axes = panel.subplots(1, 4, width_ratios=[2, 1, 1, 1])
    for axes in (photo_axes, *view_axes):
        axes.set_axis_off()
    try:
        main, *_ = people = list(kind.observe(recording, replace(options, subject=None)))
    except InputError:
        draw_boxes(photo_axes, picture_of(recording, options.rate), [])
        raise
    placed = [(each.box, each) for each in people if each.box]
    placed.sort(key=lambda pair: pair[0][0] + pair[0][2] / 2)
    # A track's box is where it is halfway through, so those of other times are given with their time.
    shown = _time_of(main)
    boxes = [
        (box, f"{number}" if _time_of(each) == shown else f"{number}, at {_time_of(each):.1f} s")
        for number, (box, each) in enumerate(placed, 1)
    ]
    draw_boxes(photo_axes, picture_of(recording, options.rate, shown), boxes)

    if options.subject:
        (main,) = kind.observe(recording, options)
    face = main.samples.to_arrays()["face"][0]
    masked, unlit = masked_views(face[None])[:, 0]
    views = {"Aligned": face, "Masked": masked, "Lighting removed": unlit}
    for axes, (title, view) in zip(view_axes, views.items(), strict=True):
        draw_strip(axes, [view], title)
    if main.doubt:
        raise InputError(main.doubt)


def _time_of(face: Observation) -> float:
    """When the face is in its box."""
    return 0 if face.trail is None else halfway(face.trail)
