from dataclasses import replace

import numpy as np
import pytest
from helpers import markers, write_table
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import idspace
from idspace.demo.walkers import simulate
from idspace.kinds.motion import geometric
from idspace.kinds.motion.features import RawCoordinates
from idspace.kinds.motion.walks import observe_walk
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions


def samples_of(path, **options):
    return observe_walk(path, ReadOptions(**options)).samples


def measured(baseline, samples):
    return geometric.BASELINES[baseline]().fit([Observation(samples)], samples.layout).blocks(samples)


def mean_cycle(tmp_path, points, rate=50):
    return samples_of(write_table(tmp_path / "a.csv", points, rate)).cycles.mean(axis=0)


@settings(max_examples=12)
@given(
    st.integers(0, 359),
    st.sampled_from([-90, 0, 90, 180]),
    st.sampled_from([1, 100, 1000]),
    st.sampled_from([30, 120]),
)
def test_cycles_do_not_depend_on_heading_up_axis_unit_rate_or_order(tmp_path, heading, tip, scale, rate):
    turn = Rotation.from_euler("yx", [heading, tip], degrees=True)
    moved = {
        f"Ana:{name.upper()}": scale * (turn.apply(p) + 3) for name, p in reversed(markers(rate=rate).items())
    }
    assert np.abs(mean_cycle(tmp_path, moved, rate) - mean_cycle(tmp_path, markers())).max() < 0.015


def test_a_treadmill_walk_gives_the_cycle_of_the_same_walk_overground(tmp_path):
    points = markers(heading=40)
    belt = np.linspace(*points["Hips"][[0, -1]] * (1, 0, 1), len(points["Hips"]))
    assert (
        np.abs(
            mean_cycle(tmp_path, {name: p - belt for name, p in points.items()})
            - mean_cycle(tmp_path, points)
        ).max()
        < 0.05
    )


@pytest.mark.parametrize("take", range(4))
def test_a_walk_that_barely_holds_one_cycle_gives_it(tmp_path, take):
    period = samples_of(write_table(tmp_path / "a.csv", markers(take=take))).seconds.mean()
    short = samples_of(write_table(tmp_path / "a.csv", markers(take=take, seconds=1.12 * period)))
    assert short.seconds == pytest.approx([period], abs=0.03)


def test_one_leg_with_no_foot_is_enough(tmp_path):
    points = {name: p for name, p in markers().items() if name in ("Hips", "LeftUpLeg", "LeftLeg")}
    assert len(samples_of(write_table(tmp_path / "a.csv", points)).cycles) >= 3


def test_points_of_the_room_and_badly_tracked_markers_are_left_out(tmp_path):
    points = markers()
    points |= {"corner": np.ones_like(points["Hips"]), "*12": points["Hips"]}
    points["Head"][40:120] = np.nan
    assert set(samples_of(write_table(tmp_path / "a.csv", points)).joints) == {
        name.lower() for name in markers()
    } - {"head"}


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (lambda name, t: 0 * t, "standing still"),
        (
            lambda name, t: ("LeftFoot" in name or "LeftToe" in name) * 0.7 * np.exp(-((t - 2) ** 2) / 0.05),
            "no gait cycle",
        ),
        (lambda name, t: ("Hand" in name) * 0.3 * np.sin(6 * t), "no gait cycle"),
    ],
)
def test_standing_kicking_and_waving_are_refused(tmp_path, move, cause):
    times = np.arange(200) / 50
    points = {name: p[0] + np.outer(move(name, times), [0, 0, 1]) for name, p in markers(heading=0).items()}
    with pytest.raises(idspace.InputError, match=cause) as refusal:
        samples_of(write_table(tmp_path / "a.csv", points))
    assert "--rate" not in str(refusal.value)


@pytest.mark.parametrize("stated", [1.25, 10, 120, 1000])
def test_a_wrong_rate_is_named_as_the_cause(tmp_path, stated):
    path = write_table(tmp_path / "a.csv", markers(), rate=stated)
    with pytest.raises(idspace.InputError, match=r"the rate looks wrong.*--rate"):
        samples_of(path)
    assert len(samples_of(path, rate=50).cycles) == 4


@pytest.mark.parametrize("unit", ["mm", "cm", 10])
def test_a_body_of_no_human_size_is_never_used(tmp_path, unit):
    with pytest.raises(idspace.InputError, match=r"as no person's do.*--unit"):
        samples_of(write_table(tmp_path / "a.csv", markers()), unit=unit)


def test_real_walks_give_cycles_and_other_movements_do_not(shared):
    results = {
        result["recording"].rpartition("/")[2]: result for result in idspace.inspect(shared("formats"))
    }
    assert len(results) == 12
    assert all("frames" in result for result in results.values())
    assert all(result["samples"] for name, result in results.items() if "walk" in name)
    for name in ("11_01.amc", "49_18.amc", "standing.trc", "balancing.trc"):
        assert results[name]["error"].startswith("no gait cycle found")


def test_an_exemplar_finds_cycles_of_the_same_length_by_dtw(walks):
    path = walks.new / "ana" / "7.bvh"
    by_dtw = samples_of(path, exemplar=walks.enrolled / "ben" / "0.bvh").seconds
    assert len(by_dtw) >= 2
    assert np.median(by_dtw) == pytest.approx(samples_of(path).seconds.mean(), rel=0.15)
    with pytest.raises(idspace.InputError, match="like the exemplar"):
        samples_of(path, exemplar=walks.enrolled / "ben" / "0.bvh", exemplar_distance=0.01)


def test_the_mean_skeleton_hides_body_size(walks):
    small = samples_of(walks.new / "ana" / "7.bvh")
    large = replace(small, cycles=1.2 * small.cycles)
    learned = RawCoordinates().fit([Observation(small), Observation(large)], small.layout)
    for samples, ratio in ((small, 1.1), (large, 1.1 / 1.2)):
        own, mean = (replace(learned, mean_skeleton=flag).blocks(samples)[0] for flag in (False, True))
        np.testing.assert_allclose(mean, ratio * own, atol=5e-3)


@pytest.mark.parametrize(
    ("name", "size"),
    {
        "ahmed": 24,
        "andersson": 66,
        "ball": 18,
        "dikovski": 71,
        "kwolek": 660,
        "preis": 13,
        "sinha": 45,
    }.items(),
)
def test_geometric_features_have_their_documented_size(walks, name, size):
    samples = samples_of(walks.new / "ana" / "7.bvh")
    (vectors,) = measured(name, samples)
    assert vectors.shape == (len(samples.cycles), size)
    assert np.isfinite(vectors).all()


def test_what_a_mean_skeleton_holds_fixed_does_not_vary_by_rounding(walks):
    samples = [samples_of(path) for path in sorted(walks.new.glob("*/7.bvh"))]
    features = geometric.Andersson(mean_skeleton=True).fit([*map(Observation, samples)], samples[0].layout)
    ranges = np.ptp(np.vstack([features.blocks(each)[0] for each in samples]), axis=0)
    assert (ranges == 0).any()
    assert (ranges[ranges > 0] > 1e-10).all()


def test_preis_measures_the_bones_under_kinect_names(tmp_path):
    parts = {
        "UpLeg": "Hip",
        "Leg": "Knee",
        "Foot": "Ankle",
        "Arm": "Shoulder",
        "ForeArm": "Elbow",
        "Hand": "Wrist",
    }
    kinect = {side + bvh: part + side for bvh, part in parts.items() for side in ("Left", "Right")}
    points = {kinect.get(name, name): p for name, p in markers().items()}
    (vectors,) = measured("preis", samples_of(write_table(tmp_path / "a.csv", points)))
    assert vectors[0, 3] == pytest.approx(np.linalg.norm(simulate(0, 0).offsets[5]) / 100, abs=2e-3)
    del points["KneeLeft"]
    with pytest.raises(idspace.InputError, match="no joint stands for the left knee"):
        measured("preis", samples_of(write_table(tmp_path / "a.csv", points)))
