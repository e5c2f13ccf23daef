"""Each paper's comparison: its protocol, and its methods as printed and in their working forms."""

from typing import NamedTuple


class Paper(NamedTuple):
    """A paper's protocol, or None to choose by the data, and whether it also learns from the probes."""

    protocol: str | None
    methods: list[str]
    transductive: bool = False


_GEOMETRIC = ["ahmed", "andersson", "ball", "dikovski", "kwolek", "preis", "sinha"]
_KERNEL_METHODS = ["kpca", "klda", "klpp", "kmfa", "ksda", "maksda"]
_BASE_KERNELS = ["linear", "gaussian", "polynomial"]

PAPERS = {
    "mmc": Paper(
        "mmc",
        [f"{name}:mean_skeleton=true" for name in _GEOMETRIC]
        + ["pcalda-paper", "mmc-paper", "pcalda", "mmc", "default"],
    ),
    "maksda": Paper(
        None,
        [f"{name}-paper" for name in _KERNEL_METHODS] + [*_KERNEL_METHODS, "mmc", "default"],
        transductive=True,
    ),
    "mkfd": Paper(
        "mkfd",
        [f"kdda-paper:kernel={name}" for name in _BASE_KERNELS]
        + ["mkfd-paper:weights=equal", "mkfd-paper", "kdda", "mkfd", "default"],
    ),
}
