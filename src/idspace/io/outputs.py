"""The files that commands write. Each may replace only an earlier output of its own type."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import IO

from idspace.errors import IdspaceError, reading

MAKER = "Made by idspace"  # in a picture's metadata
SEARCHED = 2**16  # bytes at each end of a file; a PDF or a video has its metadata at the end


@dataclass(frozen=True)
class OutputType:
    """A type of output, known by a `signature`: a pattern that its files hold and others do not."""

    name: str
    signature: bytes

    def is_type_of(self, path: Path) -> bool:
        """Whether the file at `path` is such an output."""
        return re.search(self.signature, _both_ends(path)) is not None

    def check(self, path: str | PathLike[str], inputs: Iterable[Path] = ()) -> None:
        """Refuse `path` unless writing this output there loses nothing."""
        path = Path(path)
        with reading(path):
            if not path.absolute().parent.is_dir():
                raise IdspaceError("its folder does not exist", path)
            if path.is_dir():
                raise IdspaceError(f"it is a folder: name a file for the {self.name}", path)
            if not path.is_file() or not path.stat().st_size:  # new, empty, or a device such as /dev/stdout
                return
            if any(each.exists() and each.samefile(path) for each in inputs):
                raise IdspaceError(f"the command reads this file: name another for the {self.name}", path)
            if not self.is_type_of(path):
                raise IdspaceError(
                    f"this file is no {self.name} that idspace wrote, so it is not replaced: "
                    "name another, or delete it first",
                    path,
                )

    def write(self, path: str | PathLike[str], content: bytes) -> None:
        """Write `content` to `path`, if `check` allows it."""
        self.check(path)
        with reading(path):
            Path(path).write_bytes(content)

    @contextmanager
    def writing(self, path: Path) -> Iterator[IO[bytes]]:
        """Open a file for a long output. It takes the place of `path` only once it is whole."""
        self.check(path)
        partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
        try:
            with partial.open("wb") as file:
                yield file
            partial.replace(path)
        except OSError as error:
            raise IdspaceError(error.strerror or str(error), path) from error
        finally:
            partial.unlink(missing_ok=True)


def _both_ends(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(SEARCHED)
        file.seek(max(len(start), path.stat().st_size - SEARCHED))
        return start + file.read()


REPORT = OutputType("report", rb"(?s)\A<!doctype html>.*idspace report</title>")
SCORES = OutputType("score file", rb"\Aprobe_template_id,probe_subject_id,bio_ref_subject_id,score\b")
PICTURE = OutputType("picture", rb"(?s)\A(\x89PNG|\xff\xd8|%PDF|<\?xml).*" + MAKER.encode())
VIDEO = OutputType("video", rb"(?s)\A.{4}ftyp.*" + MAKER.encode())
# The name of the first file in a ZIP archive comes after a header of 30 bytes.
MODEL_MARK = "idspace_model_format"
MODEL = OutputType("pretrained model", rb"(?s)\APK\x03\x04.{26}" + MODEL_MARK.encode())
# Matplotlib's own SVG files have the same figure, but begin with an XML declaration.
CHART = OutputType("chart", rb'(?s)\A<svg .*<g id="figure_1">')


# Tables have no room for a mark, so they are known by their first headings.
_HEADINGS = (
    rb"(Method%b(Rank-1|EER|Failed|FNIR|DBI|DI|SC|FDR|Probes|.*Weighted mean)|Person%bTaken for|Gallery view)"
)
CSV_TABLE = OutputType("table", rb"\A" + _HEADINGS % (b",", b","))
LATEX_TABLE = OutputType("table", rb"\A\\begin\{tabular\}.*\n\\hline\n" + _HEADINGS % (b" & ", b" & "))
