"""The structure that MP4, MOV, HEIC and AVIF files share.

Such a file is a row of boxes, each headed by its size and name (ISO/IEC 14496-12).
"""

import struct
from pathlib import Path

BOX_HEADER = struct.Struct(">I4s")
LONG_SIZE = struct.Struct(">Q")  # follows the header where the size is given as 1


def brands(head: bytes) -> set[bytes]:
    """List the formats that an MP4, MOV, HEIC or AVIF file claims to follow.

    Parameters
    ----------
    head : bytes
        The start of the file.

    Returns
    -------
    set of bytes
        The four-byte codes in its ftyp box. A file of any other format has none.
    """
    if head[4:8] != b"ftyp":
        return set()
    size, _ = BOX_HEADER.unpack_from(head)
    listed = head[BOX_HEADER.size : size]
    return {listed[start : start + 4] for start in range(0, len(listed), 4)}


def lacks_index(path: Path) -> bool:
    """Tell whether an MP4 or MOV file has its frames (the mdat box) but no index of them (the moov box).

    Parameters
    ----------
    path : Path
        The file, of which only the headers of the boxes are read.

    Returns
    -------
    bool
        True if the index is missing or cut short, as when a recording is interrupted.
    """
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
