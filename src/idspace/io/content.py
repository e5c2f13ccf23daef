"""What a file holds, whatever it is called, so that a refusal can give the true cause."""

import struct
from pathlib import Path

HEAD_BYTES = 4096  # enough for the names of a zip archive's first members

# How files begin that turn up under the name of a video, an image or a stack of masks.
SIGNATURES = {
    b"version https://git-lfs": "a Git LFS pointer (run `git lfs pull` to fetch the file itself)",
    b"/annex/objects/": "a git-annex pointer (run `git annex get` to fetch the file itself)",
    b"\x1f\x8b\x08": "a gzip archive (unpack it first)",
    b"BZh": "a bzip2 archive (unpack it first)",
    b"\xfd7zXZ\x00": "an xz archive (unpack it first)",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive (unpack it first)",
    b"7z\xbc\xaf\x27\x1c": "a 7-Zip archive (unpack it first)",
    b"Rar!\x1a\x07": "a RAR archive (unpack it first)",
    b"\xd0\xcf\x11\xe0": "a spreadsheet or another Office document",
    b"%PDF": "a PDF document",
    b"SQLite format 3": "an SQLite database, such as a gallery",
    b"\x93NUMPY": "a NumPy array",
    b"\x89HDF": "an HDF5 file",
    b"MATLAB ": "a MATLAB file",
    b"\x80\x02": "a Python pickle",
    b"\x80\x03": "a Python pickle",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
    b"\x00\x05\x16\x07": "the Finder's metadata for another file",
}
TAR_SIGNATURE, TAR_SIGNATURE_OFFSET = b"ustar", 257
TEXT_BYTES = bytes(range(32, 256)) + b"\t\n\r"

# An MP4, MOV, HEIC or AVIF file is a row of boxes, each headed by its size and name (ISO/IEC 14496-12).
BOX_HEADER = struct.Struct(">I4s")
LONG_SIZE = struct.Struct(">Q")  # follows the header where the size is given as 1


def read_head(path: Path) -> bytes:
    """The first bytes of a file, by which its format is known."""
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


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
        return "the file is empty"
    found = _describe(head)
    return f"not {expected}: it is {found}" if found else None


def _describe(head: bytes) -> str | None:
    for signature, description in SIGNATURES.items():
        if head.startswith(signature):
            return description
    if head.startswith(b"PK\x03\x04"):
        return _describe_zip(head)
    if head.startswith(TAR_SIGNATURE, TAR_SIGNATURE_OFFSET):
        return "a tar archive (unpack it first)"
    if not any(head):
        return "zeros at its start, as a failed copy leaves a file"
    if head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
        return "a web page, as a failed download leaves behind"
    if not head.translate(None, delete=TEXT_BYTES):
        return "text"
    return None


def _describe_zip(head: bytes) -> str:
    if b"xl/" in head or b"opendocument.spreadsheet" in head:
        return "a spreadsheet"
    if b"[Content_Types].xml" in head:
        return "a spreadsheet or another Office document"
    if b".npy" in head:
        return "a zip archive of arrays (save one of them with numpy.save)"
    return "a zip archive (unpack it first)"


def brands(head: bytes) -> set[bytes]:
    """The formats that an MP4, MOV, HEIC or AVIF file claims to follow. Other files claim none."""
    if head[4:8] != b"ftyp":
        return set()
    size, _ = BOX_HEADER.unpack_from(head)
    listed = head[BOX_HEADER.size : size]
    return {listed[start : start + 4] for start in range(0, len(listed), 4)}


def lacks_index(path: Path) -> bool:
    """Whether an MP4 or MOV file has its frames (the mdat box) but no whole index of them (the moov box)."""
    file_size = path.stat().st_size
    has_frames = False
    start = 0
    with path.open("rb") as file:
        while start + BOX_HEADER.size + LONG_SIZE.size <= file_size:
            file.seek(start)
            size, name = BOX_HEADER.unpack(file.read(BOX_HEADER.size))
            if size == 1:
                (size,) = LONG_SIZE.unpack(file.read(LONG_SIZE.size))
            if name in (b"moov", b"meta") and start + size <= file_size:  # a photo's index is in meta
                return False
            has_frames = has_frames or name == b"mdat"
            if size < BOX_HEADER.size:  # a box that is still being written runs to the end of the file
                break
            start += size
    return has_frames
