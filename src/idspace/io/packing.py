"""Arrays as bytes. Nothing is pickled."""

import io
from functools import lru_cache
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import numpy as np

from idspace.arrays import Array, Arrays

VALUE = np.dtype("<f4")
WIDTH_BYTES = 4
NPY_HEADER_LENGTH = slice(8, 10)  # where version 1.0 has it; NumPy writes that for all but structured arrays


def pack(arrays: Arrays, compress: bool = False) -> bytes:
    """Named arrays as an .npz archive."""
    file = io.BytesIO()
    # `np.savez_compressed` has no choice of level, and the usual one takes twice as long to save a tenth.
    with ZipFile(file, "w", ZIP_DEFLATED if compress else ZIP_STORED, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
    return file.getvalue()


def unpack(data: bytes) -> Arrays:
    """The arrays that `pack` was given, which cannot be changed.

    `np.load` would parse every header anew, and that is most of the time that a gallery takes to read.
    """
    with ZipFile(io.BytesIO(data)) as archive:
        return {name.removesuffix(".npy"): _npy_array(archive.read(name)) for name in archive.namelist()}


def _npy_array(npy: bytes) -> Array:
    start = NPY_HEADER_LENGTH.stop + int.from_bytes(npy[NPY_HEADER_LENGTH], "little")
    shape, is_fortran_order, dtype = _npy_header(npy[NPY_HEADER_LENGTH.start : start])
    return np.frombuffer(npy, dtype, offset=start).reshape(shape, order="F" if is_fortran_order else "C")


@lru_cache(maxsize=1024)
def _npy_header(header: bytes) -> tuple[tuple[int, ...], bool, np.dtype]:
    return np.lib.format.read_array_header_1_0(io.BytesIO(header))


def pack_rows(rows: Array) -> bytes:
    """A matrix as its width and its values. Each person has one, and .npy is slow to read."""
    return len(rows[0]).to_bytes(WIDTH_BYTES, "little") + rows.astype(VALUE).tobytes()


def unpack_rows(data: bytes) -> Array:
    """The matrix that `pack_rows` was given."""
    width = int.from_bytes(data[:WIDTH_BYTES], "little")
    return np.frombuffer(data, VALUE, offset=WIDTH_BYTES).reshape(-1, width)
