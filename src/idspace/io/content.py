"""Telling what a file holds from its first bytes, so that a refusal can give the true cause."""

import codecs
from pathlib import Path
from typing import NamedTuple

from idspace.errors import InputError

HEAD_BYTES = 4096  # enough for the names of a zip archive's first members
# Text has no zero byte this near its start. One further on may be padding, which the readers skip.
TEXT_START_BYTES = 64
TEXT_BYTES = bytes(range(32, 256)) + b"\t\n\r"
EMPTY = "the file is empty"


class _Content(NamedTuple):
    """What a file turns out to be, and what the user can do about it."""

    description: str
    advice: str | None = None
    table_advice: str | None = None  # replaces `advice` where a table or a motion was expected


_UNPACK = "unpack it first"
_SAVE_AS_CSV = 'save it as "CSV UTF-8"'
_OFFICE_DOCUMENT = _Content("a spreadsheet or another Office document", table_advice=_SAVE_AS_CSV)
_UTF_16 = _Content("UTF-16 text", table_advice='save it as UTF-8 (in a spreadsheet, "CSV UTF-8")')

# How the files begin that turn up under the name of a recording or a table. Text files are checked before
# they are read, so no signature may be something that a table's title or header could begin with.
SIGNATURES: dict[bytes | tuple[bytes, ...], _Content] = {
    b"version https://git-lfs": _Content("a Git LFS pointer", "run `git lfs pull` to fetch the file itself"),
    b"/annex/objects/": _Content("a git-annex pointer", "run `git annex get` to fetch the file itself"),
    b"\x1f\x8b\x08": _Content("a gzip archive", _UNPACK),
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): _Content("a bzip2 archive", _UNPACK),
    b"\xfd7zXZ": _Content("an xz archive", _UNPACK),
    b"\x28\xb5\x2f\xfd": _Content("a Zstandard archive", _UNPACK),
    b"7z\xbc\xaf": _Content("a 7-Zip archive", _UNPACK),
    b"Rar!\x1a": _Content("a RAR archive", _UNPACK),
    b"\xd0\xcf\x11\xe0": _OFFICE_DOCUMENT,
    b"%PDF-": _Content("a PDF document"),
    b"{\\rtf": _Content("rich text (RTF)", table_advice="save it as plain text"),
    b"SQLite format 3\0": _Content("an SQLite database, such as a gallery"),
    b"\x93NUMPY": _Content("a NumPy array"),
    b"\x89HDF": _Content("an HDF5 file"),
    (b"MATLAB 5.0 MAT-file", b"MATLAB 7.3 MAT-file"): _Content("a MATLAB file"),
    (b"\x80\x02", b"\x80\x03", b"\x80\x04\x95", b"\x80\x05\x95"): _Content("a Python pickle"),
    b"\x00\x05\x16\x07": _Content("the Finder's metadata for another file"),
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): _UTF_16,
}
ZIP_SIGNATURE = b"PK\x03\x04"
TAR_SIGNATURES = b"ustar\0", b"ustar  \0"  # of POSIX and of GNU
TAR_SIGNATURE_OFFSET = 257  # bytes
WEB_PAGE_STARTS = b"<!doctype html", b"<html"


def read_head(path: Path) -> bytes:
    """Read the start of a file, by which its format is known.

    Parameters
    ----------
    path : Path
        The file.

    Returns
    -------
    bytes
        Its first `HEAD_BYTES` bytes, or all of a shorter file.
    """
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def check_signature(path: Path, text: bool = False) -> None:
    """Refuse a file, before it is read, if it is plainly neither a motion nor a table.

    Parameters
    ----------
    path : Path
        The file, of which only the start is read.
    text : bool, default=False
        Whether the file should be text, so that binary data is refused too.

    Raises
    ------
    InputError
        If the file is empty or is something else. The message says what it is.
    """
    head = read_head(path)
    if not head:
        raise InputError(EMPTY)
    if content := _identify(head):
        cause = f"this is {content.description}, whatever its name says"
        advice = content.table_advice or content.advice
        raise InputError(f"{cause}: {advice}" if advice else cause)
    if text and b"\0" in head[:TEXT_START_BYTES]:
        raise InputError("this is not UTF-8 text, but binary data or UTF-16")


def wrong_content(path: Path, expected: str) -> str | None:
    """Say why a file that could not be read is not what its name promised.

    Parameters
    ----------
    path : Path
        A file that a decoder has refused.
    expected : str
        What it should have been, such as "a video".

    Returns
    -------
    str or None
        The cause, or None if the content is nothing that is known here.
    """
    head = read_head(path)
    if not head:
        return EMPTY
    content = _identify(head) or _guess_without_signature(head)
    if content is None:
        return None
    cause = f"not {expected}: it is {content.description}"
    return f"{cause} ({content.advice})" if content.advice else cause


def _identify(head: bytes) -> _Content | None:
    """What a file is by its signature, if it has a known one."""
    after_blank_lines = head.lstrip(b"\r\n")
    for signature, content in SIGNATURES.items():
        if after_blank_lines.startswith(signature):
            return content
    if after_blank_lines.startswith(ZIP_SIGNATURE):
        return _identify_zip(head)
    if head.startswith(TAR_SIGNATURES, TAR_SIGNATURE_OFFSET):
        return _Content("a tar archive", _UNPACK)
    if head.lstrip().lower().startswith(WEB_PAGE_STARTS):
        return _Content("a web page", "download the file itself")
    return None


def _identify_zip(head: bytes) -> _Content:
    """Many formats are zip archives, and are told apart by the names of their members."""
    if b"xl/" in head or b"opendocument.spreadsheet" in head:
        return _Content("a spreadsheet", table_advice=_SAVE_AS_CSV)
    if b"[Content_Types].xml" in head:
        return _OFFICE_DOCUMENT
    if b".npy" in head:
        return _Content("a zip archive of arrays", "save one of them with numpy.save", table_advice=_UNPACK)
    return _Content("a zip archive", _UNPACK)


def _guess_without_signature(head: bytes) -> _Content | None:
    """These signs are too weak to refuse a file by, but they explain why a decoder did."""
    if not any(head):
        return _Content("zeros at its start, as a failed copy leaves a file")
    if not head.translate(None, delete=TEXT_BYTES):
        return _Content("text")
    return None
