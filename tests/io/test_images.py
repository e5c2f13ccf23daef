"""Photos as phones and editors write them."""

import gzip
import shutil
import struct
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

from idspace import InputError
from idspace.io.images import is_image_file, read_image
from idspace.notes import collecting_notes

UPRIGHT = np.kron(np.uint8([[250, 200, 150], [100, 50, 0]]), np.ones((32, 32), np.uint8))
# What a camera stores for each orientation, from the EXIF standard's table of where row 0 and column 0 lie.
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.T,
    6: UPRIGHT[:, ::-1].T,
    7: UPRIGHT[::-1, ::-1].T,
    8: UPRIGHT[::-1].T,
}
ASCII, SHORT, LONG = 2, 3, 4  # types of an EXIF entry
TURNED = (ExifTags.Base.Orientation, SHORT, 1, b"\6\0\0\0")


def save(path, orientation=1, mode="RGB", **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    image = Image.fromarray(STORED[orientation]).convert(mode)
    if path.suffix == ".heic":  # like a phone, this writes the orientation in the container and in EXIF
        heif = pillow_heif.from_bytes(mode, image.size, image.tobytes())
        heif.save(path, exif=exif.tobytes())
    else:
        image.save(path, exif=exif, **options)
    return path


def assert_upright(image):
    assert image.shape == UPRIGHT.shape
    assert np.abs(image.astype(int) - UPRIGHT).mean() < 3


def exif_of(*entries):
    directory = b"".join(struct.pack("<HHI4s", *entry) for entry in entries)
    return b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(entries)) + directory + bytes(4)


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("mode", ["L", "RGB"])
@pytest.mark.parametrize("ending", ["jpg", "tiff", "png", "webp", "heic", "avif"])
def test_every_orientation_is_applied_once_in_every_format(tmp_path, ending, mode, orientation):
    assert_upright(read_image(save(tmp_path / f"a.{ending}", orientation, mode)))


def test_a_compressed_tiff_is_turned_once(tmp_path):
    assert_upright(read_image(save(tmp_path / "a.tiff", 6, compression="tiff_lzw")))


@pytest.mark.parametrize("ending", ["jpg", "png", "webp"])
@pytest.mark.parametrize(
    "entries",
    [
        [TURNED, (ExifTags.Base.XResolution, ASCII, 3, b"72\0\0")],
        [(ExifTags.Base.Make, ASCII, 500, b"\xff\xff\0\0"), TURNED],
        [TURNED, (ExifTags.IFD.Exif, LONG, 1, b"\xff\xff\xff\x7f")],
        [(ExifTags.Base.Orientation, LONG, 1, b"\6\0\0\0")],
        [(ExifTags.Base.Orientation, ASCII, 2, b"6\0\0\0")],
    ],
    ids=["text for a number", "value out of bounds", "directory out of bounds", "long", "text"],
)
def test_odd_exif_does_not_hide_the_orientation(tmp_path, ending, entries):
    Image.fromarray(STORED[6]).save(tmp_path / f"a.{ending}", exif=exif_of(*entries))
    assert_upright(read_image(tmp_path / f"a.{ending}"))


@pytest.mark.parametrize("ending", ["jpg", "png", "webp"])
def test_exif_that_cannot_be_read_leaves_the_photo_as_stored_with_a_note(tmp_path, ending):
    Image.fromarray(UPRIGHT).save(tmp_path / f"a.{ending}", exif=b"Exif\0\0no directory here")
    with collecting_notes() as notes:
        assert_upright(read_image(tmp_path / f"a.{ending}"))
    assert len(notes) == 1
    assert "EXIF" in notes[0]


@pytest.mark.parametrize("ending", ["heic", "avif"])
def test_phone_formats_are_known_by_their_content(tmp_path, ending):
    path = save(tmp_path / f"a.{ending}").rename(tmp_path / "photo")
    assert is_image_file(path)
    assert_upright(read_image(path))


def test_a_jpeg_loads_no_library_for_other_formats(tmp_path):
    code = "import sys, idspace.io; idspace.io.read_image(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code, save(tmp_path / "a.jpg")], text=True
    ).split()
    assert not {"pillow_heif", "PIL._avif", "av"} & set(loaded)


def test_a_heic_photo_without_its_library_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InputError, match="the `vision` extra"):
        read_image(save(tmp_path / "a.heic"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (gzip.compress(b"a photo", mtime=0), "gzip archive"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\0\0\0\x10ftypisom\0\0\0\0", "it is an MP4"),
        (b"\x89PNG\r\n\x1a\n\0\0", "header is damaged or cut short"),
    ],
)
def test_what_is_no_image_is_named_for_what_it_is(tmp_path, content, cause):
    (tmp_path / "a.jpg").write_bytes(content)
    assert not is_image_file(shutil.copy(tmp_path / "a.jpg", tmp_path / "a"))
    with pytest.raises(InputError, match=cause):
        read_image(tmp_path / "a.jpg")


@pytest.mark.parametrize("ending", ["jpg", "tiff", "png", "webp", "heic", "avif"])
def test_damage_gives_an_image_or_an_input_error(tmp_path, ending):
    path = save(tmp_path / f"a.{ending}", 6)
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    random = np.random.default_rng(0)
    for _ in range(60):
        data = whole.copy()
        data[random.integers(min(len(data), 500), size=2)] = random.integers(256, size=2)
        path.write_bytes(data.tobytes())
        with suppress(InputError):
            assert read_image(path).ndim == 2
    path.write_bytes(whole[: len(whole) // 2].tobytes())
    with pytest.raises(InputError, match="cannot decode the image"):
        read_image(path)
