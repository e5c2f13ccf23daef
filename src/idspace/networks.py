"""The optional pretrained networks: where they are kept, and how they get there.

They are other people's work, and never part of this package. `get` is the only function in idspace that
opens a connection to the internet.
"""

import hashlib
import os
from collections.abc import Iterable
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from idspace.errors import IdspaceError, InputError
from idspace.work import listener

__all__ = ["NETWORKS", "Network", "folder", "get"]

FOLDER_VARIABLE = "IDSPACE_NETWORKS"
HOW_TO_GET = "`idspace networks get` downloads them"
TIMEOUT = 30  # seconds without an answer
CHUNK_BYTES = 2**16


class Network(NamedTuple):
    """One network's file.

    Attributes
    ----------
    file : str
        Its name in `folder()`.
    purpose, credit : str
        What it does, and its publisher and licence.
    site : str
        The address of the folder in which it is published.
    size : int
        In bytes.
    sha256 : str
        The publisher's digest.
    query : str, optional
        What follows the file's name in its address, to name one version of it.
    """

    file: str
    purpose: str
    credit: str
    site: str
    size: int
    sha256: str
    query: str = ""

    @property
    def path(self) -> Path:
        return folder() / self.file

    @property
    def address(self) -> str:
        return self.site + self.file + self.query

    def state(self) -> str:
        """Whether it is "in place", "missing" or "damaged"."""
        if not self.path.is_file():
            return "missing"
        return "in place" if _digest(self.path, self.path.stat().st_mtime_ns) == self.sha256 else "damaged"


NETWORKS = {
    "yunet": Network(
        "face_detection_yunet_2023mar_int8bq.onnx",
        "finds faces",
        "OpenCV, MIT",
        "https://huggingface.co/opencv/face_detection_yunet/resolve/main/",
        122_489,
        "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    ),
    "sface": Network(
        "face_recognition_sface_2021dec_int8bq.onnx",
        "describes faces",
        "OpenCV, Apache-2.0",
        "https://huggingface.co/opencv/face_recognition_sface/resolve/main/",
        10_667_852,
        "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    ),
    "pose_detector": Network(
        "pose_detection.tflite",
        "finds walkers",
        "Google MediaPipe, Apache-2.0",
        "https://storage.googleapis.com/mediapipe-assets/modules/pose_detection/",
        2_962_288,
        "a63c614bef30d35947f13be361820b1e4e3bec9cfeebf4d11216a18373108e85",
        "?generation=1782183650790966",
    ),
    "pose_landmarks": Network(
        "pose_landmark_full.tflite",
        "outlines walkers",
        "Google MediaPipe, Apache-2.0",
        "https://storage.googleapis.com/mediapipe-assets/modules/pose_landmark/",
        6_440_512,
        "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
        "?generation=1782183658450386",
    ),
}


def folder() -> Path:
    """Where the networks are kept: the folder that IDSPACE_NETWORKS names, or else the user's cache.

    Returns
    -------
    Path
    """
    if named := os.environ.get(FOLDER_VARIABLE):
        return Path(named).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("idspace", appauthor=False)


def what_is_lacking(names: Iterable[str]) -> str | None:
    """How to get what these networks lack in order to run, or None if they lack nothing."""
    wanted = [NETWORKS[name] for name in names]
    steps = [HOW_TO_GET] * (not all(network.path.is_file() for network in wanted))
    if any(network.path.suffix == ".tflite" for network in wanted) and not find_spec("ai_edge_litert"):
        steps.append("the `pose` extra runs them")
    return ", and ".join(steps) or None


def require(names: Iterable[str]) -> None:
    """Refuse to go on unless these networks are in place."""
    for network in (NETWORKS[name] for name in names):
        if network.state() != "in place":
            raise IdspaceError(
                f"this needs networks, and this one is {network.state()}: {HOW_TO_GET}", network.path
            )


def bytes_of(name: str, folder: Path) -> bytes:
    """A network's file in `folder`. Libraries are given bytes, since on Windows they fail on some paths."""
    path = folder / NETWORKS[name].file
    if not path.is_file():
        raise InputError(f"the machine that read it has no network at {path}")
    return path.read_bytes()


def get() -> list[Path]:
    """Download the networks that are not in place. A download that is cut or wrong leaves nothing behind.

    Returns
    -------
    list of Path
        The files that were downloaded.
    """
    import pooch

    pooch.get_logger().setLevel("WARNING")
    wanted = [network for network in NETWORKS.values() if network.state() != "in place"]
    for done, network in enumerate(wanted):
        downloader = pooch.HTTPDownloader(_Progress(network), CHUNK_BYTES, timeout=TIMEOUT)
        try:
            pooch.retrieve(network.address, network.sha256, network.file, folder(), downloader=downloader)
        except (OSError, ValueError) as error:
            by_hand = " and ".join(f"{each.address} as {each.path}" for each in wanted[done:])
            raise IdspaceError(
                f"cannot get {network.file}: {_cause(error)}. By hand, save {by_hand}"
            ) from error
    return [network.path for network in wanted]


def _cause(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code} {error.response.reason}"
    if isinstance(error, requests.RequestException):
        return "there is no connection, or it broke off"
    if isinstance(error, OSError):
        return f"{folder()} cannot be written: {error.strerror or error}"
    return "what arrived does not have the publisher's SHA-256"


class _Progress:
    """What pooch takes for a progress bar. It reports to whoever listens."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._received = 0

    def update(self, count: int) -> None:
        self._received += count
        if self._received > self._network.size + CHUNK_BYTES:
            raise ValueError("the file is too long")
        if listen := listener.get():
            listen(self._network.file, min(self._received, self._network.size), self._network.size)

    def reset(self) -> None:
        self._received = 0

    def close(self) -> None:
        """There is nothing to release."""


@lru_cache(maxsize=8)
def _digest(path: Path, _modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
