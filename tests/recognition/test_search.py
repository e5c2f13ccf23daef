import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from idspace.recognition.references import MeanReferences, SampleReferences
from idspace.recognition.search import top_inner_products


@pytest.mark.parametrize(
    ("people", "probes", "values"), [(3, 2, 8), (30_011, 1, 8), (30_011, 40, 8), (30_011, 300, 64)]
)
def test_search_is_exact(people, probes, values):
    random = np.random.default_rng(0)
    rows, asked = random.normal(size=(people, values)), random.normal(size=(probes, 1, values))
    rows[-1] = 3 * asked[0]
    found, scores = MeanReferences({str(index): row[None] for index, row in enumerate(rows)}).best(
        list(asked), 5
    )
    assert_array_equal(found, np.argsort(-asked[:, 0] @ rows.T, axis=1)[:, :5])
    assert_allclose(scores, np.take_along_axis(asked[:, 0] @ rows.T, found, axis=1))


@pytest.mark.parametrize("count", [1, 5, 100])
def test_search_is_exact_where_every_row_beats_those_before_it(count):
    rows = np.arange(600_000, dtype=np.float32)[:, None]
    found, scores = top_inner_products(np.float32([[1], [-1]]), rows, count)
    assert_array_equal(found, [np.arange(len(rows))[::-1][:count], np.arange(count)])
    assert_array_equal(scores, found * [[1], [-1]])


def test_equal_rows_are_found_in_their_order():
    rows = np.random.default_rng(0).uniform(size=(600_000, 1))
    twins = [7, 9_000, 9_001, 599_999]
    rows[twins] = 2
    assert top_inner_products(np.ones((1, 1)), rows, 4)[0].tolist() == [twins]


def test_the_sequence_distance_is_equation_39():
    random = np.random.default_rng(0)
    people, probe = (
        {"a": random.normal(size=(4, 3)), "b": random.normal(size=(2, 3))},
        random.normal(size=(6, 3)),
    )
    expected = [np.median([min(np.sum((p - g) ** 2) for g in own) for p in probe]) for own in people.values()]
    assert_allclose(SampleReferences(people).scores([probe])[0] ** 2, expected)
