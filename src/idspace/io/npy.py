"""Opening a .npy file, without reading more of it than is used."""

from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.content import read_head, wrong_content


def open_npy(path: Path) -> Array:
    """Map the array at `path` into memory, or raise `InputError` with the true cause."""
    try:
        return np.asarray(np.lib.format.open_memmap(str(path), mode="r"))  # it would resolve a Path, slowly
    except OSError:
        raise
    except Exception as error:  # NumPy's header parser fails in many ways on damaged bytes
        cause = None
        if not read_head(path).startswith(np.lib.format.MAGIC_PREFIX):
            cause = wrong_content(path, "a .npy file")
        elif "file size" in str(error):  # mmap's words for a file that is shorter than its header says
            cause = "the .npy file is cut short"
        raise InputError(cause or f"not a readable .npy file of numbers: {error}") from error
