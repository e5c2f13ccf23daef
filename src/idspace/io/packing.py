"""Arrays as bytes. Nothing is pickled."""

import io

import numpy as np

from idspace.arrays import Array, Arrays

VALUE = np.dtype("<f4")
WIDTH_BYTES = 4


def pack(arrays: Arrays, compress: bool = False) -> bytes:
    """Named arrays as an .npz archive."""
    file = io.BytesIO()
    save = np.savez_compressed if compress else np.savez
    save(file, allow_pickle=False, **arrays)
    return file.getvalue()


def unpack(data: bytes) -> Arrays:
    """The arrays that `pack` was given."""
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)


def pack_rows(rows: Array) -> bytes:
    """A matrix as its width and its values. Each person has one, and .npy is slow to read."""
    return len(rows[0]).to_bytes(WIDTH_BYTES, "little") + rows.astype(VALUE).tobytes()


def unpack_rows(data: bytes) -> Array:
    """The matrix that `pack_rows` was given."""
    width = int.from_bytes(data[:WIDTH_BYTES], "little")
    return np.frombuffer(data, VALUE, offset=WIDTH_BYTES).reshape(-1, width)
