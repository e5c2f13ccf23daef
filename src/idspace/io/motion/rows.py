"""The rows of a text file of frames, a block at a time, so that the file is never in memory whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from idspace.io.limits import check_motion_size
from idspace.io.motion.model import BLOCK_FRAMES
from idspace.io.text import DELIMITERS, END_OF_FILE, HEADER_WITHIN

_BLANK = DELIMITERS + END_OF_FILE + ' "\n\0\xa0'  # a spreadsheet saves an empty row as its delimiters


@dataclass(frozen=True)
class Rows:
    """Some lines of a file that are not blank, and their line numbers."""

    texts: list[str]
    lines: list[int]


def first_lines(file: TextIO) -> list[str]:
    """The lines among which a header may be."""
    return list(islice(file, HEADER_WITHIN))


def count_rows(file: TextIO, skip: int, joints: int) -> int:
    """How many rows follow the first `skip` lines. Too many are refused before a number is parsed."""
    file.seek(0)
    count = sum(1 for text in islice(file, skip, None) if _is_row(text))
    check_motion_size(count, joints)
    return count


def row_blocks(file: TextIO, skip: int) -> Iterator[Rows]:
    """The rows that follow the first `skip` lines, in blocks that are not empty."""
    file.seek(0)
    block = Rows([], [])
    for line, text in enumerate(islice(file, skip, None), skip + 1):
        if _is_row(text):
            block.texts.append(text)
            block.lines.append(line)
            if len(block.texts) == BLOCK_FRAMES:
                yield block
                block = Rows([], [])
    if block.texts:
        yield block


def _is_row(text: str) -> bool:
    """Whether a line is neither blank nor a comment. A spreadsheet's #N/A is no comment."""
    return bool(text.lstrip(_BLANK)) and not text.startswith(("# ", "#\n"))
