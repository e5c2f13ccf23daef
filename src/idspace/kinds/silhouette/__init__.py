"""Video, masks and ready-made averages: a walk's silhouettes, step by step, are its samples.

What needs OpenCV is imported where it is used, since that is an extra.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from idspace.io.files import IMAGES, OTHER_ARRAYS, OTHER_PHOTOS, STACKS, VIDEOS, ending, entries_of, frames_in
from idspace.io.recordings import Recording
from idspace.kinds.features import Features
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions
from idspace.kinds.silhouette.contents import is_video
from idspace.kinds.silhouette.features import WIDE_COLUMN_STEP, BodyBands, CycleGabor
from idspace.kinds.silhouette.moments import RowMoments
from idspace.kinds.silhouette.samples import SilhouetteSteps

if TYPE_CHECKING:
    from matplotlib.figure import SubFigure

FEWEST_FRAMES = 8  # a folder with fewer images, beside videos or further folders, holds stills and no walk
MOST_CHANNELS = 4  # a three-dimensional array with no more than this along its last axis is a colour image


class SilhouetteKind(Kind[SilhouetteSteps]):
    """A video, a folder of masks, or a stack of masks in a file or in memory."""

    name = "silhouette"
    samples_type = SilhouetteSteps
    endings = VIDEOS | STACKS
    near_endings = OTHER_ARRAYS | {".gif"}
    optional_networks = "pose_detector", "pose_landmarks"
    preview_height = 7.5

    def takes(self, path: Path) -> bool:
        if not path.is_dir():
            return super().takes(path)
        frames = len(frames_in(path))
        holds_more = (entry.is_dir() or ending(entry) in self.endings for entry in entries_of(path))
        return frames >= FEWEST_FRAMES or (frames > 0 and not any(holds_more))

    def claims(self, content: Any) -> bool:
        if isinstance(content, np.ndarray):
            return content.ndim == 3 and content.shape[-1] > MOST_CHANNELS
        return isinstance(content, Path) and super().takes(content)  # a folder of images may hold faces

    def parts_of(self, path: Path) -> list[Path]:
        return frames_in(path) if path.is_dir() else [path]

    def has_use_for_networks(self, recording: Recording) -> bool:
        return is_video(recording.content)

    def for_a_model(self) -> Self:
        return type(self)()  # silhouettes have the same features, however they were found

    def observe(self, recording: Recording, options: ReadOptions) -> Iterator[Observation]:
        from idspace.kinds.silhouette.finding import figures_in
        from idspace.kinds.silhouette.observing import observe_walkers

        frames = figures_in(recording.content, options.rate, self.networks_folder)
        return observe_walkers(frames, options.subject)

    def has_picture(self, recording: Recording) -> bool:
        return recording.is_video

    def summary(self, details: Mapping[str, Any]) -> str:
        return "walker from {start:g} to {end:g} s".format_map(details) if "start" in details else self.name

    def preview(self, panel: "SubFigure", recording: Recording, options: ReadOptions) -> None:
        from idspace.kinds.silhouette.preview import draw_walkers

        draw_walkers(panel, recording.content, options, self.networks_folder)

    def default_features(self) -> Features[SilhouetteSteps]:
        return BodyBands(column_step=WIDE_COLUMN_STEP)

    def pretraining_features(self) -> Features[SilhouetteSteps]:
        return RowMoments()

    def paper_features(self) -> Features[SilhouetteSteps]:
        return CycleGabor()


class GeiKind(Kind[SilhouetteSteps]):
    """A gait energy image: a silhouette that is already averaged, as a bright figure on black."""

    name = "gei"
    samples_type = SilhouetteSteps
    endings = IMAGES
    near_endings = OTHER_PHOTOS | VIDEOS | STACKS

    def takes(self, path: Path) -> bool:
        from idspace.io.images import is_image_file

        return is_image_file(path)

    def claims(self, content: Any) -> bool:
        return False  # an image may as well be a face or a mask

    def observe(self, recording: Recording, options: ReadOptions) -> list[Observation]:
        from idspace.kinds.silhouette.gei import averaged_step

        return [Observation(averaged_step(recording.content))]

    def preview(self, panel: "SubFigure", recording: Recording, options: ReadOptions) -> None:
        from idspace.kinds.silhouette.preview import draw_average

        draw_average(panel, recording.content)

    def default_features(self) -> Features[SilhouetteSteps]:
        return BodyBands(column_step=WIDE_COLUMN_STEP)

    def paper_features(self) -> Features[SilhouetteSteps]:
        return CycleGabor()
