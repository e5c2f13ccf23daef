"""Telling a video from masks, by name."""

from pathlib import Path
from typing import Any, TypeGuard

from idspace.io.files import STACKS, ending


def is_video(content: Any) -> TypeGuard[Path]:
    """Whether a recording is a file that is left to FFmpeg, which knows more endings than are listed."""
    return isinstance(content, Path) and ending(content) not in STACKS and not content.is_dir()
