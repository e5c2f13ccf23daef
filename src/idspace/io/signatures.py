"""Files that are not what their names say, known by their first bytes."""

import codecs
from pathlib import Path

from idspace.errors import InputError

_ARCHIVE = "an archive, whatever its name says: unpack it first"
_UTF_16 = 'UTF-16 text, not UTF-8: save it as UTF-8 (in a spreadsheet, "CSV UTF-8")'
_WEB_PAGE = "a web page, whatever its name says: download the file itself"
SIGNATURES = {
    b"PK\x03\x04": "a spreadsheet or ZIP archive, whatever its name says: unpack it or save it as CSV",
    b"\xd0\xcf\x11\xe0": 'an Excel or other Office file, whatever its name says: save it as "CSV UTF-8"',
    b"\x1f\x8b\x08": _ARCHIVE,  # gzip
    b"\xfd7zXZ": _ARCHIVE,
    b"7z\xbc\xaf": _ARCHIVE,
    b"Rar!\x1a": _ARCHIVE,
    b"\x28\xb5\x2f\xfd": _ARCHIVE,  # Zstandard
    b"%PDF-": "a PDF document, whatever its name says",
    b"{\\rtf": "rich text (RTF), whatever its name says: save it as plain text",
    b"<!DOCTYPE html": _WEB_PAGE,
    b"<!doctype html": _WEB_PAGE,
    b"<html": _WEB_PAGE,
    b"version https://git-lfs": "a Git LFS pointer, not the data: fetch the file with `git lfs pull`",
    b"/annex/objects/": "a git-annex pointer, not the data: fetch the file with `git annex get`",
    codecs.BOM_UTF16_LE: _UTF_16,
    codecs.BOM_UTF16_BE: _UTF_16,
}
START_BYTES = 64  # enough for every signature, after a few blank lines


def check_signature(path: Path, text: bool = False) -> None:
    """Refuse a file that is empty, or is plainly something other than a recording or a table.

    Parameters
    ----------
    path : Path
        The file, of which only the start is read.
    text : bool
        Whether the file should be text, so that binary data is refused too.
    """
    with path.open("rb") as file:
        start = file.read(START_BYTES)
    if not start:
        raise InputError("the file is empty")
    for signature, cause in SIGNATURES.items():
        if start.lstrip(b"\r\n").startswith(signature):
            raise InputError(f"this is {cause}")
    if text and b"\0" in start:
        raise InputError("this is not UTF-8 text, but binary data or UTF-16")
