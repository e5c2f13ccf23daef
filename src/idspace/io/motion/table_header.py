"""What the header of a joint table says of the rows under it, in the spellings that exporters use."""

import re
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from idspace.errors import InputError
from idspace.io.motion.clocks import find_clock, is_time_title
from idspace.io.text import column_key, find_header, split_line

AXES = "xyz"
LONGEST_TITLE = 200  # characters; a longer cell is prose, on which the pattern of a coordinate would be slow

_UNIT = r"(?:[_\s]*[(\[](?P<unit>\w+)[)\]])?"
_COORDINATES = [
    re.compile(rf"(?P<name>.*?)(?P<separator>[_.:\s-]+)(?P<axis>[xyz]){_UNIT}", re.IGNORECASE),  # Hip_x
    re.compile(rf"(?P<axis>[xyz])(?:[_.:\s-]+|(?=\d))(?P<name>\w+){_UNIT}", re.IGNORECASE),  # x_hip, x23
    re.compile(rf"(?P<name>.*?)(?P<axis>[xyz]){_UNIT}", re.IGNORECASE),  # HipX, and a bare x
]
# A header that only spaces divide reaches `is_joint_table_header` as one title.
_SPACED_HEADER = re.compile(r"[_.]x_(\S{1,60}?)[_.]y_\1[_.]z(_|$)")

# The patterns below match titles as `_key` gives them.
_CONFIDENCES = ["visibility", "vis", "v", "confidence", "confidencelevel", "conf", "score", "likelihood"]
_CONFIDENCES += ["trackingstate", "state", "tracked"]
_POSITION = re.compile("(pos|position|camera|world)+$|^world")
_NO_POSITION = re.compile(r"(orientation|rotation|quaternion|colou?r|depth|pixel|2d)$")
_JOINT_LABELS = [
    re.compile("(joint|landmark|keypoint|marker)(name|type)|name"),
    re.compile("(joint|landmark|keypoint|marker)(id|idx|index|no|number)?|id"),
]
_BODY_LABEL = re.compile("(body|tracking|person|skeleton|user)(id|index)")


class _Coordinate(NamedTuple):
    joint: str
    axis: str
    unit: str | None


@dataclass(frozen=True)
class Header:
    """The columns of a joint table, by their places in a row.

    Attributes
    ----------
    last_line : int
        The number of the header's last line.
    delimiter : str or None
        None stands for white space.
    titles : list of str
    joints : tuple of str
        With a row for each joint of each frame, there is one, which stands for all.
    unit : str or None
    coordinates : list of int
        The x, y and z of each joint.
    confidences : list of int
        The tracker's confidence in each joint. It is empty unless all have one.
    clock : int or None
    clock_unit : str or None
    joint_label, body_label : int or None
        The columns that say which joint, and which person, a row is of.
    """

    last_line: int
    delimiter: str | None
    titles: list[str]
    joints: tuple[str, ...]
    unit: str | None
    coordinates: list[int]
    confidences: list[int]
    clock: int | None
    clock_unit: str | None
    joint_label: int | None
    body_label: int | None


def is_joint_table_header(cells: list[str]) -> bool:
    """Whether a row's cells, as `column_key` gives them, head a joint table, even a faulty one."""
    if len(cells) == 1:
        return bool(_SPACED_HEADER.search(cells[0]))
    if _is_row_of_axes(cells):
        return True
    axes: dict[str, set[str]] = {}
    for coordinate in _coordinates(cells).values():
        axes.setdefault(coordinate.joint, set()).add(coordinate.axis)
    # Columns called just x, y and z may be anything, unless another says which joint they are of.
    if not any(pattern.fullmatch(_key(cell)) for pattern in _JOINT_LABELS for cell in cells):
        axes.pop("", None)
    if any(len(found) == len(AXES) for found in axes.values()):
        return True
    return bool(axes) and any(map(is_time_title, cells))


def read_header(lines: list[str]) -> Header:
    """Find the header among the first `lines` of a file, and make out its columns."""
    found = find_header("".join(lines), is_joint_table_header)
    if found is None:
        raise InputError("no header row with the columns NAME_x, NAME_y and NAME_z of a joint")
    index, delimiter = found[0], found[1] if found[1] in lines[found[0]].strip() else None
    titles = split_line(lines[index].lstrip("# "), delimiter)  # NumPy writes a header as a comment
    if index and _is_row_of_axes(titles):
        titles = _joined(split_line(lines[index - 1], delimiter), titles)
    while titles and not titles[-1]:
        titles.pop()

    joints, unit = _joints(titles)
    keys = [_key(title) for title in titles]
    labels = [
        column for pattern in _JOINT_LABELS for column, key in enumerate(keys) if pattern.fullmatch(key)
    ]
    bodies = [column for column, key in enumerate(keys) if _BODY_LABEL.fullmatch(key)]
    clock, clock_unit = find_clock(titles)
    return Header(
        last_line=index + 1,
        delimiter=delimiter,
        titles=titles,
        joints=tuple(joints),
        unit=unit,
        coordinates=[column for columns in joints.values() for column in columns],
        confidences=_confidences(list(joints), keys),
        clock=clock,
        clock_unit=clock_unit,
        joint_label=labels[0] if labels and len(joints) == 1 else None,
        body_label=bodies[0] if bodies else None,
    )


def _key(title: str) -> str:
    return re.sub(r"[\W_]", "", title.lower())


def _is_row_of_axes(cells: list[str]) -> bool:
    """Whether this is the lower row of a header whose upper row names the joints."""
    keys = [column_key(cell) for cell in cells]
    return min(map(keys.count, AXES)) > 1


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A joint's name may stand above only the first of its columns."""
    titles, name = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        name = above or name
        titles.append(f"{name}_{below}" if name and below else above or below)
    return titles


def _coordinates(titles: list[str]) -> dict[int, _Coordinate]:
    """The titles that name a coordinate, by column."""
    found, is_sure = {}, {}
    for column, title in enumerate(titles):
        matches = (pattern.fullmatch(title) for pattern in _COORDINATES if len(title) <= LONGEST_TITLE)
        if match := next(filter(None, matches), None):
            found[column] = _Coordinate(match["name"], match["axis"].lower(), match["unit"])
            is_sure[column] = bool(match.groupdict().get("separator"))
    # "HipX" is a coordinate only beside "HipY" and "HipZ", since "index" ends in x too.
    known = {(each.joint.lower(), each.axis) for each in found.values()}
    return {
        column: each
        for column, each in found.items()
        if is_sure[column] or all((each.joint.lower(), axis) in known for axis in AXES)
    }


def _joints(titles: list[str]) -> tuple[dict[str, list[int]], str | None]:
    """The columns of each joint's position, and their unit."""
    coordinates = _positions_only(_coordinates(titles), titles)
    units = {each.unit and each.unit.lower() for each in coordinates.values()}
    if len(units) != 1:
        raise InputError("the header needs coordinates that are all in one unit")

    names: dict[str, str] = {}
    axes: dict[str, dict[str, int]] = {}
    for column, (joint, axis, _) in coordinates.items():
        if axis in axes.setdefault(joint.lower(), {}):
            raise InputError(f"there are two columns named {titles[column]!r}")
        axes[joint.lower()][axis] = column
        names[joint.lower()] = joint
    for key, found in axes.items():
        if len(found) < len(AXES):
            raise InputError(f"{names[key]} lacks one of its x, y and z columns")
    return {names[key]: [found[axis] for axis in AXES] for key, found in axes.items()}, units.pop()


def _positions_only(coordinates: dict[int, _Coordinate], titles: list[str]) -> dict[int, _Coordinate]:
    """Without rotations and places in a picture. A quaternion is also known by its fourth part."""
    keys = set(map(_key, titles))
    positions = {
        column: each
        for column, each in coordinates.items()
        if not _NO_POSITION.search(_key(each.joint)) and f"{_key(each.joint)}w" not in keys
    }
    named = {column: each for column, each in positions.items() if each.joint}
    positions = named or positions
    # MediaPipe gives both its world landmarks, in metres, and landmarks as shares of the picture.
    in_world = {column: each for column, each in positions.items() if "world" in each.joint.lower()}
    return in_world if 3 * len(in_world) > len(positions) else positions


def _confidences(joints: list[str], keys: list[str]) -> list[int]:
    column_of = {key: column for column, key in enumerate(keys)}
    columns = []
    for joint in map(_key, joints):
        names = joint, _POSITION.sub("", joint)
        spellings = (each for name in names for word in _CONFIDENCES for each in (name + word, word + name))
        columns += [column_of[each] for each in spellings if each in column_of][:1]
        if not columns:
            break
    return columns if len(columns) == len(joints) else []
