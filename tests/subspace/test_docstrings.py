"""`help()` is enough: every public name is documented in full, and its examples run."""

import doctest
import inspect
import re
import subprocess
import sys

import pytest
from sklearn.datasets import load_iris

from idspace import metrics, subspace
from idspace.features import GaborFeatures, WaveletFeatures

IMAGE_FEATURES = [GaborFeatures, WaveletFeatures]
SUBSPACES = [getattr(subspace, name) for name in subspace.__all__]
ESTIMATORS = SUBSPACES + IMAGE_FEATURES
METRICS = [getattr(metrics, name) for name in metrics.__all__ if name != "Separability"]


def section(documented, title):
    """The text under a numpydoc heading, or an empty string."""
    parts = re.split(r"^(\w+)\n-+$", inspect.getdoc(documented), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True)).get(title, "")


def entries(documented, title):
    """The type line of each name that a section describes."""
    return dict(re.findall(r"^(\w+) : (.+)\n    \S", section(documented, title), flags=re.MULTILINE))


def parameters(function):
    return [name for name in inspect.signature(function).parameters if name != "self"]


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_parameter_is_documented_with_its_default(estimator):
    documented = entries(estimator, "Parameters")
    assert set(documented) == set(parameters(estimator))
    for name, default in estimator().get_params().items():
        written = "2 pi" if name == "sigma" else repr(default).replace("'", '"').removesuffix(".0")
        assert documented[name].endswith(f"default={written}")


@pytest.mark.parametrize("estimator", SUBSPACES)
def test_every_fitted_attribute_is_documented(estimator):
    fitted = estimator().fit(*load_iris(return_X_y=True, as_frame=True))
    attributes = {name for name in vars(fitted) if name.endswith("_") and not name.startswith("_")}
    assert set(entries(estimator, "Attributes")) == attributes


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_estimator_has_an_equation_a_citation_and_an_example(estimator):
    introduction, _ = inspect.getdoc(estimator).split("\nParameters\n")
    assert "::\n" in introduction
    assert re.search(
        r'[A-Z]\. \w+.*, ".+", .+, (19|20)\d\d\.', section(estimator, "References").replace("\n", " ")
    )
    assert ">>>" in section(estimator, "Examples")


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_methods_document_their_parameters_and_results(estimator):
    for name in ("fit", "partial_fit", "transform"):
        if hasattr(estimator, name):
            method = getattr(estimator, name)
            assert list(entries(method, "Parameters")) == parameters(method)
            assert entries(method, "Returns")


@pytest.mark.parametrize("function", METRICS)
def test_metrics_document_their_parameters_and_results(function):
    assert list(entries(function, "Parameters")) == parameters(function)
    assert entries(function, "Returns")


@pytest.mark.parametrize("documented", [each for each in ESTIMATORS + METRICS if ">>>" in each.__doc__])
def test_examples_run(documented):
    examples = doctest.DocTestParser().get_doctest(documented.__doc__, {}, documented.__name__, None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted
    assert not results.failed


def test_dir_lists_the_estimators_without_loading_scikit_learn():
    program = "import sys, idspace.subspace; print(*dir(idspace.subspace), *sys.modules)"
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert set(subspace.__all__) <= set(output.stdout.split())
    assert "sklearn" not in output.stdout.split()
