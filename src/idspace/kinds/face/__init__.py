"""Faces in photos and videos: aligned crops are the samples, with their embeddings if the networks are used.

What needs OpenCV is imported where it is used, since that is an extra.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from idspace.io.files import IMAGES, OTHER_PHOTOS, VIDEOS
from idspace.io.recordings import Recording
from idspace.kinds.face.samples import Faces
from idspace.kinds.features import Features
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions

if TYPE_CHECKING:
    from matplotlib.figure import SubFigure

    from idspace.kinds.face.alignment import FaceReader


class FaceKind(Kind[Faces]):
    """A photo, in a file or in memory, or a video. Its settings also say which sizes of image are crops."""

    name = "face"
    samples_type = Faces
    endings = IMAGES | VIDEOS
    near_endings = OTHER_PHOTOS
    optional_networks = "yunet", "sface"
    preview_height = 3.2

    def takes(self, path: Path) -> bool:
        from idspace.io.images import is_image_file

        return super().takes(path) or is_image_file(path)

    def claims(self, content: Any) -> bool:
        return (
            False  # an image may as well be a mask, and a video is of a walk unless the user says otherwise
        )

    def settings_for(self, recordings: Sequence[Recording]) -> Mapping[str, Any]:
        from idspace.kinds.face.photos import framings_of

        return framings_of(recordings, self._reader(), self.settings)

    def observe(self, recording: Recording, options: ReadOptions) -> Iterator[Observation]:
        from idspace.kinds.face.photos import observe_photo

        if recording.is_video:
            from idspace.kinds.face.videos import observe_video

            return observe_video(recording.content, self._reader(), options)
        return observe_photo(recording, self._reader(), options.subject, self.settings)

    def summary(self, details: Mapping[str, Any]) -> str:
        if "box" not in details:
            return self.name
        words = "face of {2}x{3} pixels at {0}, {1}".format(*details["box"])
        return words + (", from {start:g} to {end:g} s".format_map(details) if "start" in details else "")

    def has_picture(self, recording: Recording) -> bool:
        return True

    def preview(self, panel: "SubFigure", recording: Recording, options: ReadOptions) -> None:
        from idspace.kinds.face.preview import draw_faces

        draw_faces(panel, self, recording, options)

    def default_features(self) -> Features[Faces]:
        from idspace.kinds.face.features import GaborAndEmbedding, SymmetricGabor

        return GaborAndEmbedding() if self.uses_networks else SymmetricGabor()

    def paper_features(self) -> Features[Faces]:
        from idspace.kinds.face.features import WaveletFace

        return WaveletFace()

    def _reader(self) -> "FaceReader":
        from idspace.kinds.face.alignment import FaceReader

        return FaceReader(self.networks_folder or self.with_networks_checked().networks_folder)
