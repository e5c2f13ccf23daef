"""Discriminant analysis, linear and through kernels, as scikit-learn transformers."""

from typing import TYPE_CHECKING

from idspace.lazy import exports

if TYPE_CHECKING:
    from idspace.subspace.adaptive_kernel import ManifoldAdaptiveKernel
    from idspace.subspace.graph_embedding import KLDA, KLPP, KMFA, KPCA, KSDA
    from idspace.subspace.linear import MMC, PCALDA, SDA
    from idspace.subspace.maksda import MAKSDA
    from idspace.subspace.mkfd import KDDA, MKFD

__all__ = [
    "KDDA",
    "KLDA",
    "KLPP",
    "KMFA",
    "KPCA",
    "KSDA",
    "MAKSDA",
    "MKFD",
    "MMC",
    "PCALDA",
    "SDA",
    "ManifoldAdaptiveKernel",
]
__getattr__ = exports(
    __name__,
    {
        **dict.fromkeys(["MMC", "PCALDA", "SDA"], "linear"),
        **dict.fromkeys(["KPCA", "KLDA", "KLPP", "KMFA", "KSDA"], "graph_embedding"),
        **dict.fromkeys(["KDDA", "MKFD"], "mkfd"),
        "MAKSDA": "maksda",
        "ManifoldAdaptiveKernel": "adaptive_kernel",
    },
)
