"""Walks as depth cameras, pose trackers and poor marker sets give them."""

from itertools import combinations

import numpy as np
import pytest
from helpers import markers, stacked
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from idspace import Gallery, InputError
from idspace.io import Motion
from idspace.kinds.motion.build import build_of
from idspace.kinds.motion.cleaning import cleaned, jolts
from idspace.kinds.motion.default_features import MovementAndBuild
from idspace.kinds.motion.walks import observe_walk
from idspace.kinds.options import ReadOptions

NAMES = tuple(markers())
LEGS = [[NAMES.index(side + part) for part in ("Leg", "Foot", "ToeBase")] for side in ("Left", "Right")]
ONE_LEG = [NAMES.index(name) for name in ("Hips", "LeftUpLeg", "LeftLeg")]


def walk(rate=100, seconds=5, **settings):
    return stacked(markers(rate=rate, seconds=seconds, heading=0, **settings))


def observed(positions, rate=100, joints=slice(None)):
    return observe_walk(Motion(positions[:, joints], tuple(np.array(NAMES)[joints]), rate), ReadOptions())


def error(found, wanted):
    """The largest distance in metres between two walks' mean cycles, as the features see them."""
    features = MovementAndBuild().fit([wanted], ())
    first, second = (features._cycles(each.samples).mean(axis=0) for each in (found, wanted))
    return np.abs(first - second).max()


def jittered(positions, metres, seed=0):
    return positions + np.random.default_rng(seed).normal(0, metres, positions.shape)


@pytest.mark.parametrize("joints", [slice(None), ONE_LEG])
@given(
    st.integers(0, 499),
    st.integers(1, 4),
    st.integers(0, 2),
    st.sampled_from([-0.9, -0.3, 0.2]),
    st.booleans(),
)
def test_a_wild_point_or_frame_is_bridged(joints, frame, frames, axis, metres, is_whole_frame):
    clean = walk()
    wild = clean.copy()
    wild[frame : frame + frames, slice(None) if is_whole_frame else ONE_LEG[frame % 3], axis] += metres
    assert observed(wild, joints=joints).details["up"] == "y"
    mended = cleaned(wild[:, joints], jolts(wild[:, joints], 100), 100, pairs=np.empty((0, 2), int))
    errors = np.abs(mended - clean[:, joints]).max(axis=(1, 2))
    # A long spike along the walk takes its neighbours with it, and a foot curves within those ten frames.
    assert np.nanmax(errors) < 0.02
    assert np.isnan(errors).sum() <= frames + 4  # nothing bridges a gap at either end


@pytest.mark.parametrize("frames", [slice(210, 211), slice(210, 330), slice(410, None), slice(0, 60)])
def test_swapped_legs_are_swapped_back(frames):
    clean = walk()
    swapped = clean.copy()
    swapped[frames, LEGS[0] + LEGS[1]] = clean[frames, LEGS[1] + LEGS[0]]
    assert error(observed(swapped), observed(clean)) < 0.001


def in_place(positions):
    return positions - positions[:, :1] * (1, 0, 1)


def there_and_back(positions, rate):
    """Turning about over one second in the middle, before a camera that keeps the walker in view."""
    turned = np.clip(np.arange(len(positions)) / rate - len(positions) / rate / 2 + 0.5, 0, 1)
    turns = Rotation.from_euler("y", (70 + 180 * turned)[:, None], degrees=True).as_matrix()
    drift = 0.3 * np.sin(np.arange(len(positions)) / rate)[:, None, None] * (1, 0, 0.5)
    return in_place(positions) @ turns.swapaxes(1, 2) + drift


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_walk_there_and_back_that_the_camera_follows_gives_its_cycles(noise):
    clean = walk(30, 14)
    found, wanted = observed(jittered(there_and_back(clean, 30), noise), 30), observed(clean, 30)
    assert found.size >= wanted.size - 4
    assert error(found, wanted) < 0.08


def test_legs_that_a_tracker_lets_bounce_pass_again():
    clean = walk(30, 10)
    bouncing = clean.copy()
    left_trails = clean[:, LEGS[0], 2].mean(axis=1) < clean[:, LEGS[1], 2].mean(axis=1)
    for axis in (1, 2):
        bouncing[np.ix_(left_trails, LEGS[0] + LEGS[1], [axis])] = clean[
            np.ix_(left_trails, LEGS[1] + LEGS[0], [axis])
        ]
    found, wanted = observed(jittered(bouncing, 0.015), 30), observed(clean, 30)
    assert found.size >= wanted.size - 2
    assert np.median(found.samples.seconds) == pytest.approx(np.median(wanted.samples.seconds), rel=0.05)


@pytest.mark.parametrize("signs", [(1, -1, -1), (1, -1, 1), (-1, 1, 1)])
def test_y_down_and_left_handed_axes_give_the_same_walk(signs):
    assert error(observed(walk() * signs), observed(walk())) < 0.001


@pytest.mark.parametrize("noise", [0.005, 0.02, 0.05])
@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_person_who_stands_is_still_refused(noise, seed):
    with pytest.raises(InputError, match="no gait cycle"):
        observed(jittered(walk(30, 1)[[0] * 450], noise, seed), 30)


def test_the_build_is_each_pairs_distance_whatever_a_few_frames_say():
    positions = walk(30)
    positions[::10] += np.random.default_rng(0).normal(0, 0.3, positions[::10].shape)
    knee, foot, _ = LEGS[0]
    pair = list(combinations(range(len(NAMES)), 2)).index((knee, foot))
    assert build_of(positions)[:, pair] == pytest.approx(
        np.linalg.norm(positions[1, knee] - positions[1, foot]), abs=1e-4
    )


def test_a_gallery_sees_from_its_noise_how_many_harmonics_and_which_blocks_to_trust():
    def fitted(noise):
        walks = [observed(jittered(walk(30, 10, person=person), noise), 30) for person in range(3)]
        return MovementAndBuild().fit(walks, ())

    clean, noisy = fitted(0), fitted(0.02)
    assert noisy.harmonics_ < clean.harmonics_
    assert noisy.learns_weights and not clean.learns_weights
    assert noisy.weight(3) / noisy.weight(0) > clean.weight(3) / clean.weight(0)


def test_a_probe_that_is_noisier_than_the_gallery_is_recognised(tmp_path):
    def motion(person, take, noise):
        return Motion(jittered(walk(person=person, take=take), noise), NAMES, 100)

    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll({f"p{person}": [motion(person, take, 0) for take in range(2)] for person in range(6)})
    answers = gallery.identify([motion(person, 5, 0.003) for person in range(6)])
    assert [answer.person for answer in answers] == [f"p{person}" for person in range(6)]
