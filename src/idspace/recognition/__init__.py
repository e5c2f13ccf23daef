"""From observations to scores. `fit` turns a `Method` into a `Model`, for galleries and evaluations alike."""

from typing import TYPE_CHECKING

from idspace.lazy import exports, listing

if TYPE_CHECKING:
    from idspace.recognition.matchers import CosineMatcher, Matcher, NearestMatcher
    from idspace.recognition.method import Method
    from idspace.recognition.method_names import parse_method
    from idspace.recognition.model import Model
    from idspace.recognition.training import fit

__all__ = ["CosineMatcher", "Matcher", "Method", "Model", "NearestMatcher", "fit", "parse_method"]
__dir__ = listing(__name__)
__getattr__ = exports(
    __name__,
    {
        "CosineMatcher": "matchers",
        "Matcher": "matchers",
        "Method": "method",
        "Model": "model",
        "NearestMatcher": "matchers",
        "fit": "training",
        "parse_method": "method_names",
    },
)
