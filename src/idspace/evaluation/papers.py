"""Each paper's comparison: its protocol, its methods, and idspace's default beside them."""

from typing import NamedTuple

from idspace.recognition.methods import GEOMETRIC


class Paper(NamedTuple):
    protocol: str | None
    methods: list[str]
    transductive: bool = False


_KERNEL_METHODS = ["kpca", "klda", "klpp", "kmfa", "ksda", "maksda"]
_BASE_KERNELS = [f"kdda-paper:kernel={name}" for name in ("linear", "gaussian", "polynomial")]
PAPERS = {
    "mmc": Paper(
        "mmc",
        [
            *(f"{name}:mean_skeleton=true" for name in GEOMETRIC),
            "pcalda-paper",
            "mmc-paper",
            "mmc",
            "default",
        ],
    ),
    "maksda": Paper(
        None, [*(f"{name}-paper" for name in _KERNEL_METHODS), *_KERNEL_METHODS, "default"], True
    ),
    "mkfd": Paper("mkfd", [*_BASE_KERNELS, "mkfd-paper:weights=equal", "mkfd-paper", "mkfd", "default"]),
}
