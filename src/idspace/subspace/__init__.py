"""Discriminant analysis, linear and through kernels, as scikit-learn transformers.

Linear: MMC, PCALDA and SDA.
Through a kernel: KLDA, KMFA, KSDA, MAKSDA, KDDA and MKFD, and without labels KPCA and KLPP.
ManifoldAdaptiveKernel is the kernel of MAKSDA alone.
"""

from typing import TYPE_CHECKING

from idspace.lazy import exports, listing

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
        "KDDA": "mkfd",
        "KLDA": "graph_embedding",
        "KLPP": "graph_embedding",
        "KMFA": "graph_embedding",
        "KPCA": "graph_embedding",
        "KSDA": "graph_embedding",
        "MAKSDA": "maksda",
        "MKFD": "mkfd",
        "MMC": "linear",
        "PCALDA": "linear",
        "SDA": "linear",
        "ManifoldAdaptiveKernel": "adaptive_kernel",
    },
)
__dir__ = listing(__name__)
