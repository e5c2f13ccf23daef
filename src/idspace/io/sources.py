"""What a SOURCE on the command line stands for: recordings, and whose they are."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from idspace.errors import InputError, reading
from idspace.io.limits import check_limit
from idspace.io.motion import READERS, is_joint_table_header
from idspace.io.text import find_header, number, parse_table, read_text
from idspace.names import clean_name

Source = str | PathLike[str]
TABLES = {".csv", ".tsv", ".txt"}
IMAGES = {".jpg", ".jpeg", ".png", ".pgm", ".ppm", ".pbm", ".bmp", ".tif", ".tiff", ".webp", ".gif"}
VIDEOS = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".mts", ".m2ts", ".ts"}
VIDEOS |= {".wmv", ".flv", ".3gp", ".ogv", ".mxf", ".y4m", ".dv", ".vob", ".h264", ".mjpeg", ".nut"}


@dataclass(frozen=True)
class Recording:
    path: Path
    person: str | None = None
    session: str | None = None
    landmarks: tuple[float, ...] | None = None  # x and y of each eye and of the mouth, in pixels


LANDMARK_COLUMNS = [f"{part}_{axis}" for part in ("left_eye", "right_eye", "mouth") for axis in "xy"]


def find_recordings(sources: Iterable[Source], kind: str, person: str | None = None) -> list[Recording]:
    """The recordings that `sources` stand for, in order."""
    found: list[Recording] = []
    for source in map(Path, sources):
        if _is_manifest(source):
            recordings = read_manifest(source)
            if person and (other := next((r for r in recordings if r.person not in (None, person)), None)):
                raise InputError(f"{other.path.name} is listed as {other.person}, not {person}", source)
        elif not source.is_dir() or _is_recording(source, kind):
            recordings = [Recording(source)]
        else:
            with reading(source):
                levels = [(path, path.relative_to(source).parts) for path in _below(source, kind)]
            if not levels:
                raise InputError(f"no {kind} recordings in this folder", source)
            recordings = [
                Recording(path, clean_name(parts[0]) if len(parts) > 1 or path.is_dir() else None)
                for path, parts in levels
            ]
        found += [replace(recording, person=person or recording.person) for recording in recordings]
    return found


def infer_kind(sources: Iterable[Source]) -> str:
    """The kind that the files' names settle. Images do not: they may be faces, masks or averages."""
    kinds = set()
    for source in map(Path, sources):
        if not source.exists():
            raise InputError("No such file or directory", source)
        paths = [r.path for r in read_manifest(source)] if _is_manifest(source) else [source]
        for path in (below for each in paths for below in (each.rglob("*") if each.is_dir() else [each])):
            if path.suffix.lower() in VIDEOS | {".npy"}:
                kinds.add("silhouette")
            elif _is_recording(path, "motion") or (path == source and path.suffix.lower() in READERS):
                kinds.add("motion")
    if len(kinds) != 1:
        raise InputError("the files do not settle the kind: give --kind motion, silhouette, gei or face")
    return kinds.pop()


def read_manifest(path: Path) -> list[Recording]:
    with reading(path):
        table = parse_table(read_text(path), _is_manifest_header, "a path column")
        columns = map(table.column, ["path", "person", "session", *LANDMARK_COLUMNS])
        recordings = []
        for line, name, person, session, *marks in zip(table.lines, *columns, strict=True):
            if not name or "\0" in name:
                raise InputError(f"line {line} has no path")
            points = [number(mark, f"a landmark on line {line}") for mark in marks if any(marks)]
            target = path.parent / name
            target = target if "\\" not in name or target.exists() else path.parent / name.replace("\\", "/")
            recordings.append(
                Recording(
                    target, clean_name(person) if person else None, session or None, tuple(points) or None
                )
            )
        return recordings


def frames_in(folder: Path) -> list[Path]:
    return [path for path in _entries(folder) if path.suffix.lower() in IMAGES]


def digest(path: Path, kind: str) -> str:
    """A hash of the recording's content, whatever it is called."""
    total = hashlib.sha256()
    for part in frames_in(path) if path.is_dir() and kind == "silhouette" else [path]:
        with part.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


def _entries(folder: Path) -> list[Path]:
    """What a folder holds, hidden files aside, with 2 before 10."""

    def natural(path: Path) -> tuple[list[str], str]:
        return [word.zfill(30) for word in re.split(r"(\d+)", path.stem.lower())], path.name

    return sorted((path for path in folder.iterdir() if not path.name.startswith(".")), key=natural)


def _below(folder: Path, kind: str, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    check_limit("levels of nesting", len(above))
    if (real := folder.resolve()) not in above:  # a link may lead back up
        for path in _entries(folder):
            if _is_recording(path, kind):
                yield path
            elif path.is_dir():
                yield from _below(path, kind, (*above, real))


def _is_recording(path: Path, kind: str) -> bool:
    suffix = path.suffix.lower()
    if path.is_dir():
        return kind == "silhouette" and _holds_frames(path)
    if not path.is_file():
        return False
    if kind == "motion":
        return suffix in READERS and (
            suffix not in TABLES or bool(find_header(_head(path), is_joint_table_header))
        )
    if kind == "silhouette":
        return suffix in VIDEOS or suffix == ".npy"
    from idspace.io.images import is_image

    return suffix in IMAGES or is_image(path)


def _holds_frames(folder: Path) -> bool:
    """A few stills beside videos or further folders are no walk."""
    frames = len(frames_in(folder))
    holds_more = (path.is_dir() or path.suffix.lower() in VIDEOS | {".npy"} for path in folder.iterdir())
    return frames >= 8 or (frames > 0 and not any(holds_more))


def _is_manifest_header(cells: list[str]) -> bool:
    return "path" in cells


def _is_manifest(path: Path) -> bool:
    """Any table that is no joint table, so that a faulty manifest is reported as one."""
    if path.suffix.lower() not in TABLES or not path.is_file():
        return False
    head = _head(path)
    return bool(find_header(head, _is_manifest_header)) or not re.search(r"(?i)[_. ][xyz]\b", head)


def _head(path: Path) -> str:
    with reading(path), path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(2**17)
