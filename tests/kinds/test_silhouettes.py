import tracemalloc
from itertools import chain, repeat

import cv2
import numpy as np
import pytest
from helpers import walkers_in
from PIL import Image

from idspace import Gallery, InputError
from idspace.arrays import spread_out
from idspace.demo.video import filmed, walker_masks, write_video
from idspace.demo.walkers import PARENTS, simulate
from idspace.kinds.silhouette import steps as stepping
from idspace.kinds.silhouette.features import cycle_averages
from idspace.kinds.silhouette.finding import figures_in
from idspace.kinds.silhouette.walks import judge
from idspace.vision.figure_tracks import tracks_of


def masks(person=0, take=0, passes=1, size=(320, 180)):
    return np.array(list(walker_masks(person, take, size, passes)))


def samples_of(path):
    (walker,) = walkers_in(path)
    return walker.samples


def mean_of(path):
    return samples_of(path).steps[:, 0].mean(axis=0) / 255


def saved(tmp_path, stack):
    np.save(tmp_path / "a.npy", stack)
    return tmp_path / "a.npy"


def difference(first, second):
    return np.abs(first - second).sum() / second.sum()


@pytest.fixture(scope="module")
def truth(tmp_path_factory):
    return mean_of(saved(tmp_path_factory.mktemp("truth"), masks()))


def speckled(stack):
    return stack | np.uint8(255) * (np.random.default_rng(0).random(stack.shape) < 0.001)


def cropped(stack):
    boxes = [(mask, *cv2.boundingRect(mask)) for mask in stack]
    return [
        cv2.resize(m[y : y + h, x + w // 2 - h // 2 :][:, :h], (64, 64))
        for m, x, y, w, h in boxes
        if 80 < x < m.shape[1] - 150
    ]


@pytest.mark.parametrize(
    ("change", "within"),
    [
        (lambda stack: stack > 127, 0.001),
        (lambda stack: stack[:, :, ::-1], 0.02),
        (speckled, 0.05),
        (lambda stack: stack[:, ::2, ::2], 0.15),
        (cropped, 0.15),
        (lambda stack: np.flip(cropped(stack), 2), 0.15),
    ],
)
def test_masks_give_one_average_whatever_their_values_direction_specks_size_or_crop(
    tmp_path, truth, change, within
):
    assert difference(mean_of(saved(tmp_path, change(masks()))), truth) < within


def test_a_folder_of_frames_is_read_in_natural_order(tmp_path, truth):
    for index, mask in enumerate(masks()):
        Image.fromarray(mask // 128).save(tmp_path / f"frame{index}.png")
    assert difference(mean_of(tmp_path), truth) < 0.001


def test_the_period_is_found_from_the_side_and_from_the_front(tmp_path):
    front = np.zeros((110, 200, 120), np.uint8)
    for index, (mask, joints) in enumerate(
        zip(front, simulate(0, 0, 4.4, 25, heading=0).positions(), strict=True)
    ):
        points = (joints[:, :2] * (1, -1) * (0.6 + index / 300) + (60, 190)).astype(int).tolist()
        for point, parent in zip(points[1:], PARENTS[1:], strict=True):
            cv2.line(mask, point, points[parent], 255, 9)
    for stack in (masks(), front):
        (walk,) = (walk for track in tracks_of(figures_in(stack, None, None)) for walk in judge(track).walks)
        positions = simulate(0, 0, 40, 25, heading=0).positions()
        swing = np.abs(np.fft.rfft(positions[:, 6, 2] - positions[:, 0, 2], 16_000))
        assert 2 * walk.rhythm.step == pytest.approx(16_000 / (200 + swing[200:].argmax()), rel=0.05)


def test_a_cycles_average_is_the_mean_of_its_two_steps(tmp_path):
    found = samples_of(saved(tmp_path, masks()))
    np.testing.assert_allclose(cycle_averages(found)[0], found.steps[:2, 0].mean(axis=0) / 255, atol=1e-6)


def shaken(frames):
    random = np.random.default_rng(0)
    return (np.roll(frame, random.integers(-2, 3, 2), axis=(0, 1)) for frame in frames)


def shadowed(stack):
    shade = (cv2.GaussianBlur(np.roll(mask, 25, axis=1), (0, 0), 7) for mask in stack)
    return (
        (frame * (1 - 0.35 * dark / 255)).astype(np.uint8)
        for frame, dark in zip(filmed(stack), shade, strict=True)
    )


def coloured(stack):
    """As bright as the wall, so that only its hue shows."""
    return (
        np.where(mask[..., None] > 127, np.uint8([220, 110, 110]), np.uint8([143, 143, 143]))
        for mask in stack
    )


@pytest.mark.parametrize(
    ("name", "film", "options"),
    [
        ("plain.mp4", filmed, {}),
        ("shaken.mkv", lambda stack: shaken(filmed(stack)), {}),
        ("shadow.avi", shadowed, {}),
        ("colour.mov", coloured, {}),
        ("phone.mp4", lambda stack: map(np.rot90, filmed(stack)), {"rotation": -90}),
        ("fast.mp4", lambda stack: filmed(np.repeat(stack, 2, axis=0)), {"rate": 50}),
        ("large.mp4", lambda stack: filmed(masks(size=(960, 540))), {}),
        ("waiting.mp4", lambda stack: filmed(chain(repeat(0 * stack[0], 350), stack)), {}),
    ],
)
def test_video_gives_the_walkers_silhouette(tmp_path, truth, name, film, options):
    write_video(tmp_path / name, film(masks()), **options)
    assert difference(mean_of(tmp_path / name), truth) < 0.2


def holes(shape):
    frames, height, width = shape
    kept = np.random.default_rng(0).random((frames, height // 4, width // 4)) < 0.6
    return kept.repeat(4, axis=1).repeat(4, axis=2)


def exercising(legs):
    """Jumping jacks at the pace of a walk, or only their arms."""
    stack = np.zeros((100, 200, 320), np.uint8)
    for index, mask in enumerate(stack):
        swing = (1 - np.cos(2 * np.pi * index / 20)) / 2
        arm, leg = 0.2 + 1.9 * swing, 0.05 + 0.3 * swing * legs
        cv2.circle(mask, (160, 40), 10, 255, cv2.FILLED)
        cv2.line(mask, (160, 62), (160, 105), 255, 28)
        for side in (-1, 1):
            for (x, y), angle, length in (((12, 58), arm, 45), ((6, 110), leg, 70)):
                end = 160 + side * round(x + length * np.sin(angle)), round(y + length * np.cos(angle))
                cv2.line(mask, (160 + side * x, y), end, 255, 10)
    return stack


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda stack: 0 * stack, "no moving figure"),
        (lambda stack: stack[[60] * 50], "stands"),
        (
            lambda stack: stack * holes(stack.shape),
            "in pieces",
        ),
        (lambda _: exercising(legs=True), "not shaped like a person who walks"),
        (lambda _: exercising(legs=False), "not shaped like a person who walks"),
        (lambda stack: stack[:, :120], "never wholly in view"),
        (lambda stack: stack[0], "frames, height, width"),
    ],
)
def test_what_is_no_walk_is_refused_with_the_reason(tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        samples_of(saved(tmp_path, change(masks())))


def test_a_pause_gives_no_steps():
    stack = np.array(cropped(masks(size=(480, 180))))
    paused = np.concatenate([stack, stack[[-1] * 40]])
    assert walkers_in(paused)[0].end == pytest.approx(walkers_in(stack)[0].end, abs=0.3)


@pytest.mark.parametrize("film", [lambda stack: stack, lambda stack: 255 - stack])
def test_a_video_of_masks_is_read_as_masks_even_if_the_walker_stays_in_place(
    either_path, tmp_path, truth, film
):
    in_place = np.pad(cropped(masks(size=(480, 180))), ((0, 0), (20, 20), (60, 60)))
    write_video(tmp_path / "masks.mp4", film(in_place))
    assert difference(mean_of(tmp_path / "masks.mp4"), mean_of(in_place)) < 0.03


def test_a_title_in_black_and_white_does_not_make_a_video_masks(tmp_path, truth):
    title = cv2.putText(
        np.zeros((180, 320), np.uint8), "WALK", (40, 120), cv2.FONT_HERSHEY_SIMPLEX, 3, 255, 12
    )
    write_video(tmp_path / "a.mp4", chain(repeat(title, 15), filmed(masks())))
    assert difference(mean_of(tmp_path / "a.mp4"), truth) < 0.2


def against_edge(stack, edge, rows_lost=0):
    """Each figure moved up or down until it touches the edge, and `rows_lost` further."""
    moved = np.zeros_like(stack)
    for target, mask in zip(moved, stack, strict=True):
        rows = np.flatnonzero((mask > 127).any(axis=1))
        if len(rows) <= rows_lost:
            continue
        body = mask[rows[0] : rows[-1] + 1]
        if edge == "top":
            target[: len(body) - rows_lost] = body[rows_lost:]
        else:
            target[rows_lost - len(body) :] = body[: len(body) - rows_lost]
    return moved


@pytest.mark.parametrize("edge", ["top", "bottom"])
@pytest.mark.parametrize(("rows_lost", "within"), [(0, 0.001), (2, 0.1)])
def test_a_walker_whose_head_or_feet_always_touch_the_edge_is_whole(tmp_path, truth, edge, rows_lost, within):
    assert difference(mean_of(saved(tmp_path, against_edge(masks(), edge, rows_lost))), truth) < within


def test_broad_soles_at_the_edge_are_not_taken_for_cut_legs(tmp_path):
    stack = against_edge(masks(), "bottom", rows_lost=4)
    for mask in stack:
        mask[-3:] = cv2.dilate(mask[-3:], np.ones((1, 17), np.uint8))
    assert len(samples_of(saved(tmp_path, stack)).steps) == 5


@pytest.mark.parametrize("edge", ["top", "bottom"])
@pytest.mark.parametrize("rows_lost", [25, 40, 60])
def test_a_walker_without_head_or_shins_is_cut_off(tmp_path, edge, rows_lost):
    with pytest.raises(InputError, match="never wholly in view"):
        samples_of(saved(tmp_path, against_edge(masks(), edge, rows_lost)))


@pytest.mark.slow
def test_memory_does_not_grow_with_the_length_of_a_video(tmp_path):
    peaks = []
    for passes in (10, 40):
        write_video(tmp_path / "a.mp4", filmed(walker_masks(0, 0, (160, 120), passes)))
        tracemalloc.start()
        assert len(samples_of(tmp_path / "a.mp4").steps) <= stepping.MOST_STEPS
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_ready_made_averages_are_recognised_at_any_size(tmp_path):
    for person in range(4):
        (tmp_path / "known" / str(person)).mkdir(parents=True)
        steps = samples_of(saved(tmp_path, masks(person, passes=2))).steps[:, 0]
        for index in spread_out(len(steps), 3):
            Image.fromarray(steps[index]).save(tmp_path / "known" / str(person) / f"{index}.png")
    Image.fromarray(np.pad(np.uint8(255 * mean_of(saved(tmp_path, masks(2, 1)))), 10)).resize(
        (128, 168)
    ).save(tmp_path / "new.png")
    (gallery := Gallery(tmp_path / "g.db")).enroll(tmp_path / "known", kind="gei")
    assert gallery.identify(tmp_path / "new.png")[0].candidates[0].person == "2"


@pytest.mark.parametrize(("passes", "rate"), [(1, 25), (1, 50), (12, 25)])
def test_single_frames_are_kept_at_one_rate_and_in_bounded_number(passes, rate):
    stack = masks(passes=passes, size=(160, 120)).repeat(rate // 25, axis=0)
    (walker,) = walkers_in(stack, rate=rate)
    frames = np.unpackbits(walker.samples.frames, axis=1)
    if passes == 1:
        assert len(frames) == pytest.approx(25 * (walker.end - walker.start), abs=1)
    else:
        assert 0.8 * stepping.MOST_FRAMES < len(frames) <= stepping.MOST_FRAMES
    assert difference(frames.mean(axis=0), walker.samples.steps[:, 0].mean(axis=0) / 255) < 0.1
