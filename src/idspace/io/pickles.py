"""Reading a pickled NumPy array, as OpenGait stores a stack of masks, without running anything in the file.

A pickle names functions to call. Here the few names that NumPy writes get stand-ins that only note their
arguments, and every other name is refused. NumPy's own functions are not offered, since they too would
allocate whatever size, or build whatever type, a file asked for.
"""

import io
import pickle
import pickletools
import re
from pathlib import Path
from typing import Any

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.content import wrong_content
from idspace.io.limits import check_limit

PLAIN_NUMBERS = re.compile(r"[buif][1248]")  # NumPy's codes for booleans, integers and floats
NOT_AN_ARRAY = "only a NumPy array of numbers is read from a pickle, and this one holds"
MOST_OPERATIONS = 1_000  # an array takes under a hundred, however large it is


def read_pickled_array(path: Path) -> Array:
    """Read the one array of plain numbers that the pickle at `path` holds, or raise `InputError`."""
    check_limit("bytes of pickle", path.stat().st_size)
    data = path.read_bytes()
    try:
        _check_operations(data)
        # Python 2 wrote an array's bytes as a string, which this encoding gives back unchanged.
        stored = _ArrayUnpickler(io.BytesIO(data), encoding="latin1").load()
        if not isinstance(stored, _StoredArray):
            raise InputError(f"{NOT_AN_ARRAY} a {type(stored).__name__}")
        return stored.array()
    except InputError:
        raise
    except Exception as error:  # damaged bytes make an unpickler fail in many ways
        cause = wrong_content(path, "a pickled array") or f"the pickle is damaged or cut short: {error}"
        raise InputError(cause) from error


def _check_operations(data: bytes) -> None:
    """Refuse what would make the unpickler itself allocate more than the file holds."""
    for count, (operation, argument, _) in enumerate(pickletools.genops(data)):
        is_far_slot = operation.name.endswith("PUT") and int(argument or 0) > MOST_OPERATIONS
        if count > MOST_OPERATIONS or is_far_slot:
            raise InputError(f"{NOT_AN_ARRAY} many objects")


class _StoredType:
    """Stands in for `numpy.dtype`."""

    def __init__(self, code: str, *_: object) -> None:
        if not PLAIN_NUMBERS.fullmatch(code):
            raise InputError(f"{NOT_AN_ARRAY} values of type {code[:20]!r}")
        self.dtype = np.dtype(code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _StoredArray:
    """Stands in for an array. Protocol 5 gives its parts at once, and the earlier ones as its state."""

    def __init__(self, *parts: Any) -> None:
        self._parts = parts

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _version, shape, stored_type, is_fortran, data = state
        self._parts = data, stored_type, shape, "F" if is_fortran else "C"

    def array(self) -> Array:
        data, stored_type, shape, order, *axes = self._parts
        data = _latin1(data) if isinstance(data, str) else data
        values = np.frombuffer(data, stored_type.dtype)
        if order == "K":  # the axes of a transposed array are stored in the order of its memory
            return values.reshape(shape).transpose(*axes)
        return values.reshape(shape, order=order)


def _latin1(text: str, _encoding: str = "") -> bytes:
    """Stands in for `codecs.encode`, through which protocols 0 to 2 write bytes."""
    return text.encode("latin1")


_STAND_INS = {
    ("numpy", "dtype"): _StoredType,
    ("numpy", "ndarray"): None,  # it is only passed to _reconstruct
    ("numpy.core.multiarray", "_reconstruct"): _StoredArray,
    ("numpy.core.numeric", "_frombuffer"): _StoredArray,
    ("_codecs", "encode"): _latin1,
}


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        key = module.replace("numpy._core", "numpy.core"), name  # NumPy 2 renamed the package
        if key not in _STAND_INS:
            raise InputError(f"{NOT_AN_ARRAY} {module[:60]}.{name[:60]}")
        return _STAND_INS[key]
