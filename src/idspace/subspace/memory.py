"""Refusing a fit that would run out of memory, before it starts."""

import psutil

BYTES_PER_VALUE = 8
BYTES_PER_GIB = 2**30


class TooLargeError(MemoryError, ValueError):
    """A fit that would not fit in memory."""


def check_memory(size: int, copies: int, advice: str) -> None:
    """Refuse to hold `copies` square matrices of `size` rows if there is no room for them."""
    needed = BYTES_PER_VALUE * copies * size**2 / BYTES_PER_GIB
    free = psutil.virtual_memory().available / BYTES_PER_GIB
    if needed > free:
        raise TooLargeError(f"this fit needs {needed:,.1f} GiB of memory, and {free:.1f} are free: {advice}")
