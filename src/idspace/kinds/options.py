"""What a user may say about how to read recordings."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypedDict


@dataclass(frozen=True)
class ReadOptions:
    """How to read recordings, where a file's own information is not enough.

    Parameters
    ----------
    unit : str or float, optional
        Motion: the unit of length, as "m", "cm", "mm", "in", "ft" or a length in metres.
    up : str, optional
        Motion: the axis that points up, such as "z" or "-y".
    joints : sequence of str, optional
        Motion: use only these joints.
    subject : str, optional
        Which of several people a recording is of. For motion it is the prefix of their markers. Faces are
        numbered from the left, and walkers in the order in which they appear.
    rate : float, optional
        The frames a second at which a motion, a video or masks were recorded.
    exemplar : path, optional
        Motion: a walk whose middle cycle finds the others by DTW, as in the MMC paper.
    exemplar_distance : float, default=0.9
        The largest DTW distance of a cycle, as a multiple of the exemplar's distance from its mean pose.
    """

    unit: str | float | None = None
    up: str | None = None
    joints: Sequence[str] | None = None
    subject: str | None = None
    rate: float | None = None
    exemplar: str | PathLike[str] | None = None
    exemplar_distance: float = 0.9

    def with_absolute_paths(self) -> Self:
        """The same options, for a process with another working folder."""
        return replace(self, exemplar=self.exemplar and Path(self.exemplar).absolute())


class ReadKeywords(TypedDict, total=False):
    """The fields of `ReadOptions` as keyword arguments, for type checkers."""

    unit: str | float | None
    up: str | None
    joints: Sequence[str] | None
    subject: str | None
    rate: float | None
    exemplar: str | PathLike[str] | None
    exemplar_distance: float


def takes_read_options[Function: Callable[..., Any]](function: Function) -> Function:
    """Spell out a function's last parameter, `**options`, in its signature and its docstring."""
    signature = inspect.signature(function)
    own = list(signature.parameters.values())[:-1]
    options = [
        each.replace(kind=each.KEYWORD_ONLY) for each in inspect.signature(ReadOptions).parameters.values()
    ]
    function.__signature__ = signature.replace(parameters=own + options)  # type: ignore[attr-defined]

    described = (inspect.getdoc(ReadOptions) or "").partition("----------\n")[2]
    function.__doc__ = (inspect.getdoc(function) or "").replace(
        "\n\nReturns\n", f"\n{described}\n\nReturns\n"
    )
    return function
