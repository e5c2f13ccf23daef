"""The photos are scikit-image's own samples."""

import numpy as np
import pytest
from helpers import strangers_faces
from PIL import Image
from skimage import data

import idspace
from idspace.io.recordings import Recording
from idspace.kinds import ReadOptions, get_kind
from idspace.kinds.face.alignment import LANDMARK_COLUMNS, LANDMARKS
from idspace.kinds.face.features import SymmetricGabor, WaveletFace
from idspace.kinds.face.samples import Faces

PHOTO = Image.fromarray(data.astronaut()).crop((80, 0, 380, 260))


@pytest.fixture(scope="module")
def faces(tmp_path_factory):
    root = tmp_path_factory.mktemp("faces")
    gallery = idspace.Gallery(root / "g.db")
    assert not gallery.enroll({"astronaut": PHOTO, **strangers_faces()}, kind="face").failures
    return gallery


def sideways(path):
    exif = Image.Exif()
    exif[274] = 6
    PHOTO.rotate(90, expand=True).save(path, exif=exif)


def with_alpha(path):
    photo = PHOTO.convert("RGBA")
    photo.paste((255, 0, 0, 0), (0, 0, 40, 260))
    photo.save(path)


FORMS = {
    "turned.jpg": sideways,
    "alpha.png": with_alpha,
    "deep.png": lambda path: Image.fromarray(np.asarray(PHOTO.convert("L"), np.uint16) * 257).save(path),
    "palette.png": lambda path: PHOTO.quantize().save(path),
    "cmyk.jpg": lambda path: PHOTO.convert("CMYK").save(path),
    "grey.pgm": lambda path: PHOTO.convert("L").save(path),
    **dict.fromkeys(["a.bmp", "a.tiff", "a.webp", "Zoë 写真.JPG"], PHOTO.save),
    **dict.fromkeys(["no-extension", "wrong.png"], lambda path: PHOTO.save(path, "JPEG")),
    "small.png": lambda path: PHOTO.resize((180, 156)).save(path),
    "large.jpg": lambda path: PHOTO.resize((3000, 2600)).save(path),
    "tilted.png": lambda path: PHOTO.rotate(12, Image.Resampling.BILINEAR).save(path),
    "crop.png": lambda path: PHOTO.crop((97, 55, 197, 177)).save(path),
}


@pytest.mark.parametrize("name", FORMS)
def test_one_photo_in_any_form_is_the_same_person(faces, tmp_path, name):
    FORMS[name](tmp_path / name)
    assert [result.person for result in faces.identify(tmp_path)] == ["astronaut"]


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (Image.new("L", (92, 112), 90), "no face found"),
        (Image.fromarray(data.brick()[:240, :320]), "no face found"),
        (Image.fromarray(np.random.default_rng(0).integers(0, 255, (112, 92), np.uint8)), "no face found"),
        (Image.fromarray(np.hstack([PHOTO, PHOTO])), "of 2 faces, none is clearly the largest"),
    ],
)
def test_no_face_or_several_is_a_failure_with_that_reason(either_path, tmp_path, image, cause):
    image.save(tmp_path / "a.png")
    assert cause in idspace.inspect(tmp_path / "a.png", kind="face")[0]["error"]


def test_the_background_plays_no_part():
    face = np.asarray(PHOTO.convert("L").crop((97, 55, 189, 167)))
    y, x = np.mgrid[:112, :92]
    other = np.where(np.hypot((x - 45.5) / 42, (y - 57.5) / 60) > 1.05, 255 - face, face)
    assert (other != face).mean() > 0.15
    np.testing.assert_allclose(
        *(SymmetricGabor().blocks(Faces(each[None]))[0] for each in (face, other)), atol=1e-6
    )


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2]])
def test_given_landmarks_land_on_their_places(tmp_path, order):
    points, image = np.array([[60, 50], [110, 58], [78, 110]]), np.zeros((160, 180), np.uint8)
    for x, y in points:
        image[y - 2 : y + 3, x - 2 : x + 3] = 255
    Image.fromarray(image).save(tmp_path / "a.png")
    columns = dict(zip(LANDMARK_COLUMNS, points[order].ravel().astype(str), strict=True))
    samples = next(
        get_kind("face").observe(Recording(tmp_path / "a.png", columns=columns), ReadOptions())
    ).samples
    assert all(samples.face[0, int(y), int(x)] > 200 for x, y in LANDMARKS)
    assert WaveletFace().blocks(samples)[0].shape == (1, 49 * 59)


def lit_from_the_side(crop):
    """Only a sliver of the face has any light, as in the hardest photos of a lighting data set."""
    return np.uint8(np.asarray(crop) * np.exp(-np.arange(crop.width) / 6))


def test_aligned_crops_are_judged_as_a_set_which_the_gallery_remembers(either_path, tmp_path):
    crop = PHOTO.convert("L").crop((108, 82, 180, 164)).resize((168, 192))
    dark = lit_from_the_side(crop)
    assert idspace.inspect(dark, kind="face")[0]["error"] == "no face found"
    crops = [crop, crop.transpose(Image.Transpose.FLIP_LEFT_RIGHT), dark]
    assert len({record["box"] for record in idspace.inspect(crops, kind="face")}) == 1

    gallery = idspace.Gallery(tmp_path / "g.db")
    assert not gallery.enroll(crops, person="astronaut", kind="face").failures
    (alone,) = gallery.identify(dark[:, ::-1])
    assert alone.error is None

    # A head-and-shoulders photo of the same size is still not taken whole.
    (portrait,) = gallery.identify(
        Image.fromarray(data.astronaut()).crop((110, 0, 338, 260)).resize((168, 192))
    )
    assert portrait.box[2] < 0.7 * 168


@pytest.mark.parametrize("name", ["large.jpg", "turned.jpg", "small.png"])
def test_a_box_is_in_the_pixels_of_the_upright_file(either_path, tmp_path, name):
    FORMS[name](tmp_path / name)
    zoom = {"large.jpg": 10, "small.png": 0.6}.get(name, 1)
    x, y, width, height = np.divide(idspace.inspect(tmp_path / name, kind="face")[0]["box"], zoom)
    assert (x + width / 2, y + height / 2, width) == pytest.approx((144, 116, 100), abs=14)
