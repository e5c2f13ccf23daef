"""Masks in the conventions of the tools that write them."""

import cv2
import numpy as np
import pytest
from PIL import Image

from idspace import InputError
from idspace.demo.video import filmed, walker_masks
from idspace.io.masks import read_masks
from idspace.notes import collecting_notes

WALKER = np.array(list(walker_masks(0, 0, passes=1)))[::3] > 127
WHITE = WALKER * np.uint8(255)
PARTS = (WALKER * (1 + np.arange(180)[:, None] // 30)).astype(np.uint8)  # a label for each band of rows
COLOURS = np.uint8([[0, 0, 0], [128, 0, 0], [0, 0, 85], [255, 255, 0], [0, 0, 255], [0, 85, 0], [255, 85, 0]])
SOFT = np.array([cv2.GaussianBlur(mask, (0, 0), 1) for mask in WALKER.astype(np.float32)])
NOISE = np.random.default_rng(0).random(WALKER.shape, np.float32)


def error_of(path, truth=WALKER):
    """The pixels that are read wrongly, as a share of the walker's."""
    masks = np.array(list(read_masks(path)))
    assert masks.shape == truth.shape
    return (masks != truth).sum() / truth.sum()


def as_stack(folder, stack):
    np.save(folder / "a.npy", stack)
    return folder / "a.npy"


def as_folder(folder, frames, ending="png", **options):
    for index, frame in enumerate(frames):
        image = frame if isinstance(frame, Image.Image) else Image.fromarray(frame)
        image.save(folder / f"{index:03}.{ending}", **options)
    return folder


def with_palette(labels):
    image = Image.fromarray(labels)
    image.putpalette(COLOURS.tobytes())
    return image


def with_alpha(colour):
    return np.stack([np.broadcast_to(np.uint8(colour), WHITE.shape)] * 3 + [WHITE], axis=-1)


def with_shadow():
    return np.maximum(WHITE, 127 * np.roll(WALKER, 20, axis=2).astype(np.uint8))


EXACT_STACKS = {
    "part labels": lambda: PARTS,
    "labels as floats": lambda: PARTS.astype(float),
    "labels on -1": lambda: PARTS.astype(int) - 1,
    "labels spread over the greys": lambda: PARTS * 40,
    "labels on 255": lambda: np.where(WALKER, PARTS, 255),
    "colour labels": lambda: COLOURS[PARTS],
    "inverted": lambda: ~WHITE,
    "inverted booleans": lambda: ~WALKER,
    "shadows at 127": with_shadow,
    "NaN for background": lambda: np.where(WALKER, 1, np.nan),
    "logits": lambda: np.where(WALKER, 1, -1) * (1 + 20 * NOISE),
    "one channel": lambda: WHITE[..., None],
    "three channels": lambda: np.stack([WHITE] * 3, axis=-1),
    "one channel first": lambda: WHITE[:, None],
    "three channels first": lambda: np.stack([WHITE] * 3, axis=1),
    "two classes": lambda: np.stack([~WALKER, WALKER], axis=1),
    "frames last": lambda: np.moveaxis(WHITE, 0, -1),
    "frames last with labels": lambda: np.moveaxis(PARTS, 0, -1),
    "frames last with channels": lambda: np.moveaxis(COLOURS[PARTS], 0, -1),
}


@pytest.mark.parametrize("name", EXACT_STACKS)
def test_a_stack_in_any_convention_gives_the_walker(tmp_path, name):
    assert error_of(as_stack(tmp_path, EXACT_STACKS[name]())) == 0


SOFT_STACKS = {
    "floats": lambda: SOFT,
    "half floats": lambda: SOFT.astype(np.float16),
    "bytes": lambda: np.uint8(255 * SOFT),
    "noisy": lambda: 0.9 * SOFT + 0.1 * NOISE,
    "inverted": lambda: 1 - SOFT,
    "five levels": lambda: np.uint8(np.rint(4 * SOFT) * 63.75),
}


@pytest.mark.parametrize("name", SOFT_STACKS)
def test_soft_masks_are_cut_halfway(tmp_path, name):
    assert error_of(as_stack(tmp_path, SOFT_STACKS[name]())) < 0.07


FOLDERS = {
    "part labels": lambda: PARTS,
    "labels of 16 bits": lambda: PARTS * np.uint16(1000),
    "palette": lambda: map(with_palette, PARTS),
    "colours": lambda: COLOURS[PARTS],
    "one bit": lambda: WALKER,
    "inverted": lambda: ~WHITE,
    "green screen": lambda: np.uint8([[0, 255, 0], [255, 0, 255]])[WALKER.astype(int)],
    "black with alpha": lambda: with_alpha(0),
    "cut-out with alpha": lambda: with_alpha(255 * NOISE),
    "opaque alpha": lambda: (Image.fromarray(mask).convert("RGBA") for mask in WHITE),
}


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_in_any_convention_gives_the_walker(tmp_path, name):
    assert error_of(as_folder(tmp_path, FOLDERS[name]())) == 0


@pytest.mark.parametrize("quality", [30, 75, 95, 100])
@pytest.mark.parametrize("inverted", [False, True])
def test_jpeg_noise_is_no_part_of_the_walker(tmp_path, quality, inverted):
    assert error_of(as_folder(tmp_path, ~WHITE if inverted else WHITE, "jpg", quality=quality)) < 0.01


def test_labels_saved_as_jpeg_keep_their_dim_parts(tmp_path):
    assert error_of(as_folder(tmp_path, PARTS * 40, "jpg", quality=90)) < 0.1


def test_labels_are_noticed_in_a_recording_that_is_nearly_all_blank(tmp_path):
    stack = np.zeros((200, *PARTS.shape[1:]), np.uint8)
    stack[5:25] = PARTS[10:30]
    assert error_of(as_stack(tmp_path, stack), stack > 0) == 0


def test_frames_of_a_video_are_not_taken_for_masks(tmp_path):
    with pytest.raises(InputError, match="photographs, not masks"):
        error_of(as_folder(tmp_path, filmed(WHITE)))


@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n\0\0", b"text"])
def test_an_unreadable_frame_is_blank_and_keeps_its_place(tmp_path, content):
    as_folder(tmp_path, WHITE)
    truth = WALKER.copy()
    for index in (0, 20):
        (tmp_path / f"{index:03}.png").write_bytes(content)
        truth[index] = False
    with collecting_notes() as notes:
        assert error_of(tmp_path, truth) == 0
    assert len(notes) == 1
    assert notes[0].startswith(f"2 of {len(WALKER)} frames cannot be read (000.png: ")


@pytest.mark.parametrize("readable", [0, 15])
def test_a_folder_that_is_mostly_unreadable_is_refused(tmp_path, readable):
    for path in sorted(as_folder(tmp_path, WHITE).iterdir())[readable:]:
        path.write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(InputError, match=rf"{len(WALKER) - readable} of .* cannot be read .*Git LFS"):
        error_of(tmp_path)


def test_a_stack_that_cannot_be_read_gives_the_cause(tmp_path):
    path = as_stack(tmp_path, WHITE)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match="cut short"):
        error_of(path)
    with path.open("wb") as file:
        np.savez(file, masks=WHITE)
    with pytest.raises(InputError, match="zip archive of arrays"):
        error_of(path)
    with pytest.raises(InputError, match=r"\(frames, height, width\), not float64 \(100, 17, 3\)"):
        error_of(as_stack(tmp_path, np.ones((100, 17, 3))))
