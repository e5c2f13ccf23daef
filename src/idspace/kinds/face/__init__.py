"""Photos: an aligned face is a recording's one sample.

What needs OpenCV is imported where it is used, since that is an extra.
"""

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


class FaceKind(Kind[Faces]):
    """A photo of a face, in a file or in memory."""

    name = "face"
    samples_type = Faces
    endings = IMAGES
    near_endings = OTHER_PHOTOS | VIDEOS
    preview_height = 3.2

    def takes(self, path: Path) -> bool:
        from idspace.io.images import is_image_file

        return is_image_file(path)

    def claims(self, content: Any) -> bool:
        return False  # an image may as well be a mask or an averaged silhouette

    def observe(self, recording: Recording, options: ReadOptions) -> list[Observation]:
        from idspace.kinds.face.alignment import observe_face

        return [observe_face(recording)]

    def preview(self, panel: "SubFigure", recording: Recording, options: ReadOptions) -> None:
        from idspace.kinds.face.preview import draw_face

        draw_face(panel, recording)

    def default_features(self) -> Features[Faces]:
        from idspace.kinds.face.features import SymmetricGabor

        return SymmetricGabor()

    def paper_features(self) -> Features[Faces]:
        from idspace.kinds.face.features import WaveletFace

        return WaveletFace()
