"""Motion capture: a recording's gait cycles are its samples."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from idspace.io.files import OTHER_MOTION, ending
from idspace.io.manifests import TABLE_ENDINGS, has_manifest_header, table_head
from idspace.io.motion import READERS, Motion, looks_like_joint_table
from idspace.io.recordings import Recording
from idspace.kinds.features import Features
from idspace.kinds.kind import Kind
from idspace.kinds.motion.default_features import MovementAndBuild
from idspace.kinds.motion.features import RawCoordinates
from idspace.kinds.motion.joints import common_joints
from idspace.kinds.motion.marker_sets import has_enough
from idspace.kinds.motion.samples import GaitCycles
from idspace.kinds.motion.walks import observe_walk
from idspace.kinds.observation import Layout, Observation
from idspace.kinds.options import ReadOptions

if TYPE_CHECKING:
    from matplotlib.figure import SubFigure


class MotionKind(Kind[GaitCycles]):
    """Skeletons and markers, from a file or a `Motion`. A layout is a set of joints."""

    name = "motion"
    samples_type = GaitCycles
    endings = frozenset(READERS)
    near_endings = OTHER_MOTION
    preview_height = 4.2

    def takes(self, path: Path) -> bool:
        if ending(path) in TABLE_ENDINGS and path.is_file():
            return looks_like_joint_table(table_head(path)) and not has_manifest_header(path)
        return super().takes(path)

    def claims(self, content: Any) -> bool:
        return isinstance(content, Motion) or super().claims(content)

    def is_companion(self, path: Path) -> bool:
        return ending(path) == ".asf"

    def observe(self, recording: Recording, options: ReadOptions) -> list[Observation]:
        return [observe_walk(recording.content, options)]

    def summary(self, details: Mapping[str, Any]) -> str:
        if "unit" not in details:
            return self.name
        words = "{frames} frames at {rate:g} Hz, unit {unit}".format_map(details)
        if details["unit_inferred"]:
            words += " (inferred)"
        if "up" in details:
            words += f", up {details['up']}, {len(details['joints'])} joints"
        return words

    def preview(self, panel: "SubFigure", recording: Recording, options: ReadOptions) -> None:
        from idspace.kinds.motion.preview import draw_walk

        draw_walk(panel, recording.content, options)

    def default_features(self) -> Features[GaitCycles]:
        return MovementAndBuild()

    def paper_features(self) -> Features[GaitCycles]:
        return RawCoordinates()

    def baselines(self) -> Mapping[str, Features[GaitCycles]]:
        from idspace.kinds.motion.geometric import BASELINES

        return {name: features_type() for name, features_type in BASELINES.items()}

    def covers(self, layout: Layout, wanted: Layout) -> bool:
        return layout == wanted or has_enough(layout, wanted)

    def common_layout(self, enrolled: Layout, probe: Layout) -> Layout:
        return common_joints(enrolled, probe)
