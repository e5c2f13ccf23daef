"""Silhouette masks, from a folder of frames or a .npy stack."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.images import read_image
from idspace.io.limits import check_limit
from idspace.io.sources import frames_in


def read_masks(path: Path) -> Iterator[Array]:
    """Each frame in order, as uint8 zeros and ones, one at a time."""
    for frame in _folder(path) if path.is_dir() else _stack(path):
        yield (frame > frame.max() / 2).view(np.uint8)


def _folder(path: Path) -> Iterator[Array]:
    frames = frames_in(path)
    check_limit("frames", len(frames))
    for frame in frames:
        try:
            yield read_image(frame, backdrop=0)
        except InputError as error:
            raise InputError(f"frame {frame.name}: {error.cause}") from error


def _stack(path: Path) -> Array:
    try:
        stack = np.lib.format.open_memmap(path, mode="r")
    except OSError:
        raise
    except Exception as error:  # NumPy's header parser fails in many ways on damaged bytes
        raise InputError(f"not a readable .npy file of numbers: {error}") from error
    if stack.ndim != 3 or stack.dtype.kind not in "buif" or not stack.size:
        raise InputError(
            f"expected numbers of shape (frames, height, width), not {stack.dtype} {stack.shape}"
        )
    check_limit("frames", len(stack))
    check_limit("pixels", stack[0].size)
    return np.asarray(stack)
