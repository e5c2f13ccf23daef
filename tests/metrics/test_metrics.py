import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from score_analysis import Scores
from sklearn import metrics as peer

from idspace import metrics

tied = st.lists(st.integers(0, 6), min_size=1, max_size=25)


@given(tied, tied)
def test_curves_and_areas_are_scikit_learns_under_ties(genuine, impostor):
    truth = [1] * len(genuine) + [0] * len(impostor)
    scores = genuine + impostor
    far, tar, _ = peer.roc_curve(truth, scores, drop_intermediate=False)
    assert_allclose(metrics.roc(genuine, impostor), [far, tar], atol=1e-12)
    assert metrics.auc(genuine, impostor) == pytest.approx(peer.roc_auc_score(truth, scores))
    assert metrics.eer(genuine, impostor) == pytest.approx(np.interp(1, far + tar, far))
    assert metrics.fnmr_at_fmr(genuine, impostor, 0.2) == pytest.approx(1 - tar[far <= 0.2].max())
    assert metrics.mean_average_precision(genuine, impostor) == pytest.approx(
        peer.average_precision_score(truth, scores)
    )
    precision, recall, _ = peer.precision_recall_curve(truth, scores)
    assert_allclose(
        metrics.recall_precision(genuine, impostor), [recall[-2::-1], precision[-2::-1]], atol=1e-12
    )


def test_eer_agrees_with_score_analysis_and_has_the_right_extremes():
    random = np.random.default_rng(0)
    genuine = random.normal(2, 1, 3_000)
    impostor = random.normal(0, 1, 9_000)
    assert metrics.eer(genuine, impostor) == pytest.approx(Scores(genuine, impostor).eer()[1], abs=1e-3)
    assert [metrics.eer([1, 1], [1]), metrics.eer([2], [1]), metrics.eer([1], [2])] == [0.5, 0, 1]


@pytest.mark.parametrize(
    "figure", [metrics.eer, metrics.auc, metrics.roc, metrics.fnmr_at_fmr, metrics.mean_average_precision]
)
@pytest.mark.parametrize(("genuine", "cause"), [([1, np.nan], "NaN"), ([], "no genuine")])
def test_nan_and_no_scores_are_refused(figure, genuine, cause):
    with pytest.raises(ValueError, match=cause):
        figure(genuine, [0])


def test_ranks_are_scikit_learns_and_ties_count_as_chance():
    scores = np.random.default_rng(0).random((50, 6))
    truth = np.arange(50) % 6
    assert_allclose(
        metrics.cmc(scores, truth)[:5], [peer.top_k_accuracy_score(truth, scores, k=k) for k in range(1, 6)]
    )
    assert_allclose(metrics.cmc(0 * scores, truth), np.arange(1, 7) / 6)
    assert metrics.rank_k(0 * scores, truth, 2) == pytest.approx(1 / 3)


def test_a_failed_probe_is_wrong_at_every_rank():
    scores = [[0.9, 0.1], [-np.inf, -np.inf]]
    assert metrics.cmc(scores, [0, 1]).tolist() == [0.5, 0.5]
    assert metrics.rank_k(scores, [0, 1], 5) == 0.5
    assert metrics.failure_rate(scores) == 0.5


def test_fnir_counts_wrong_names_and_low_scores():
    scores = [[0.9, 0], [0.5, 0], [0, 0.95], [0.6, 0], [0, 0.3]]
    assert [metrics.fnir_at_fpir(scores, [0, 0, 0, -1, -1], fpir) for fpir in (0.01, 0.5)] == pytest.approx(
        [2 / 3, 1 / 3]
    )


def test_separability_is_equations_17_to_20():
    labels = np.repeat([0, 1, 2], [5, 9, 2])
    points = np.random.default_rng(0).normal(size=(16, 4)) + labels[:, None]
    classes = [points[labels == c] for c in range(3)]
    centres = np.array([each.mean(axis=0) for each in classes])
    offsets = np.linalg.norm(points - centres[labels], axis=1)
    means = np.array([cdist(points, each).mean(axis=1) for each in classes]).T
    a = means[np.arange(16), labels]
    b = np.where(np.eye(3)[labels], np.inf, means).min(axis=1)
    expected = [
        peer.davies_bouldin_score(points, labels),
        cdist(centres, centres)[np.triu_indices(3, 1)].min()
        / max(offsets[labels == c].mean() for c in range(3)),
        np.mean((b - a) / np.maximum(a, b)),
        np.linalg.norm(centres - points.mean(axis=0), axis=1).mean() / offsets.mean(),
    ]
    assert_allclose(metrics.separability(points, labels), expected)


def test_an_interval_does_not_narrow_with_more_scores_of_the_same_people():
    def interval_with(scores_each):
        people = np.repeat(np.arange(10), scores_each)
        hits = people % 2
        return metrics.interval(lambda rows: hits[rows].mean(), people)

    low, high = interval_with(1)
    assert interval_with(100) == (low, high)
    assert 0.1 <= low <= 0.3
    assert 0.7 <= high <= 0.9
