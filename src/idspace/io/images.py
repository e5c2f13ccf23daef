"""Still images as they come, to upright arrays."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from idspace.arrays import Array
from idspace.errors import InputError, reading
from idspace.io.content import HEAD_BYTES, read_head, wrong_content
from idspace.io.files import IMAGES, OTHER_PHOTOS, ending
from idspace.io.limits import check_limit
from idspace.io.mp4 import brands
from idspace.notes import note

type AnyImage = str | PathLike[str] | Image.Image | Array

# Named, so that no file reaches the decoders that start other programs.
FORMATS = ("JPEG", "PNG", "PPM", "BMP", "TIFF", "WEBP", "GIF", "AVIF")
FORMAT_NAMES = "JPEG, PNG, HEIC, AVIF, PGM, BMP, TIFF, WebP and GIF"
AVIF_BRANDS = {b"avif", b"avis"}
HEIF_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}

# What makes an image upright, for each value of the EXIF orientation but 1, which is upright already.
TRANSPOSITIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
UPRIGHT = 1
EXIF_ENTRY_BYTES = 12  # a tag, a type, a count and a value (TIFF 6.0, section 2)
EXIF_INTEGER_TYPES = {1: "B", 3: "H", 4: "I", 8: "h", 9: "i"}  # as `struct` spells them

REDUCTION = "idspace.reduction"  # a key of an image's `info`
WHITE = 255
DEEP_WHITES = (1, 255, 4095, 65535)  # white in an image of floats, and of 8, 12 and 16 bits


def is_image_file(path: Path) -> bool:
    """Whether `path` is a file that is named as an image, or holds one whatever it is called."""
    # A RAW photo is a TIFF with only a thumbnail to show.
    if not path.is_file() or ending(path) in OTHER_PHOTOS:
        return False
    if ending(path) in IMAGES:
        return True
    try:
        if brands(read_head(path)) & (HEIF_BRANDS | AVIF_BRANDS):
            return True
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS):
            return True
    except Image.DecompressionBombError:
        return True
    except Exception:  # Pillow's parsers fail in many ways on bytes that only resemble a header
        return False


def read_image(path: AnyImage, at_least: int | None = None, backdrop: int = 128) -> Array:
    """Read an image as upright grey levels.

    Parameters
    ----------
    path : path-like, PIL image or ndarray
        A JPEG, PNG, HEIC, AVIF, PGM, BMP, TIFF, WebP or GIF file, under any name; or an image in memory.
        An array is grey, RGB or RGBA, with levels up to 1, 255, 4095 or 65535.
    at_least : int, optional
        Lets a JPEG be decoded faster at a smaller scale, at which its sides are still this long.
    backdrop : int, default=128
        The grey level that transparent pixels get.

    Returns
    -------
    ndarray of shape (height, width)
        Levels from 0 to 255, as uint8, turned and mirrored as the file's orientation says.

    Raises
    ------
    InputError
        If the file is no image, is damaged or is too large.
    """
    return read_photo(path, at_least, backdrop).pixels


class Photo(NamedTuple):
    """An upright image, perhaps decoded at a smaller scale."""

    pixels: Array  # uint8, in grey or in RGB
    reduction: float = 1  # how many of the file's pixels one of these spans


def read_photo(
    source: AnyImage, at_least: int | None = None, backdrop: int = 128, colour: bool = False
) -> Photo:
    """What `read_image` reads, in RGB if `colour`, and with the scale at which it was decoded."""
    mode = "RGB" if colour else "L"
    if isinstance(source, Image.Image):
        return Photo(_converted(_turned_upright(source), mode, backdrop))
    if not isinstance(source, str | PathLike):
        return Photo(_converted(_from_array(np.asarray(source)), mode, backdrop))
    with _upright_image(source, at_least, mode) as image:
        return Photo(_converted(image, mode, backdrop), image.info.get(REDUCTION, 1))


def stored_size(source: AnyImage) -> tuple[int, int] | None:
    """The shorter and the longer side of an image, without decoding it. None if its header does not say."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # reading it will name any fault
        if isinstance(source, str | PathLike):
            with Image.open(source, formats=FORMATS) as image:
                return min(image.size), max(image.size)
        sides = source.size if isinstance(source, Image.Image) else np.shape(source)[:2]
        return min(sides), max(sides)
    return None


def read_channels(path: Path) -> Array:
    """Read an upright image without reducing it to grey, which would merge the labels of a mask.

    Returns
    -------
    ndarray
        Of shape (height, width) with the stored values if the image is grey, and otherwise
        (height, width, 3) for RGB or (height, width, 4) for RGB with alpha.
    """
    with _upright_image(path) as image:
        if image.mode == "L" and not image.has_transparency_data:
            return np.asarray(image)
        if _is_deep(image):
            return np.asarray(image, dtype=np.float32)
        if image.has_transparency_data:
            return np.asarray(image.convert("RGBA"))
        return np.asarray(image.convert("L" if image.mode == "1" else "RGB"))


@contextmanager
def _upright_image(
    path: str | PathLike[str], at_least: int | None = None, mode: str = "L"
) -> Iterator[Image.Image]:
    """The decoded image. Whatever goes wrong with it, here or in the block, becomes an InputError."""
    # Given a name in place of a file, Pillow maps an uncompressed TIFF into memory and garbles a turned one.
    with reading(path), warnings.catch_warnings(action="ignore"), Path(path).open("rb") as file:
        try:
            yield _decode_heif(file) if _is_heif(file) else _decode(file, at_least, mode)
        except InputError, MemoryError:
            raise
        except UnidentifiedImageError as error:
            raise InputError(_why_unidentified(Path(path))) from error
        except Exception as error:  # each decoder fails in ways of its own on damaged bytes
            raise InputError(f"cannot decode the image: {' '.join(str(error).split())}") from error


def _why_unidentified(path: Path) -> str:
    head = read_head(path)
    if head.startswith((b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*")) or brands(head) & AVIF_BRANDS:
        return "cannot decode the image: its header is damaged or cut short"
    if brands(head) or head.startswith(b"\x1a\x45\xdf\xa3") or head.startswith(b"AVI ", 8):
        return "not an image: it is an MP4, MOV, Matroska or AVI file"
    return wrong_content(path, "an image") or f"not an image: {FORMAT_NAMES} are read"


def _is_heif(file: BinaryIO) -> bool:
    claimed = brands(file.read(HEAD_BYTES))
    file.seek(0)
    return bool(claimed & HEIF_BRANDS) and not claimed & AVIF_BRANDS


def _decode_heif(file: BinaryIO) -> Image.Image:
    """libheif turns the image as the container says. Its EXIF only repeats that, and is left alone."""
    try:
        import pillow_heif  # slow to import, so only a HEIC file pays for it
    except ImportError as error:
        raise InputError("HEIC photos need pillow-heif, which the `vision` extra installs") from error
    photo = pillow_heif.open_heif(file)
    width, height = photo.size
    check_limit("pixels", width * height)
    return Image.frombytes(photo.mode, photo.size, photo.data, "raw", photo.mode, photo.stride)


def _decode(file: BinaryIO, at_least: int | None, mode: str) -> Image.Image:
    image = Image.open(file, formats=FORMATS)
    check_limit("pixels", image.width * image.height)
    if at_least:
        full_width = image.width
        image.draft(mode, (at_least, at_least))
        image.info[REDUCTION] = full_width / image.width
    return _turned_upright(image)


def _from_array(levels: Array) -> Image.Image:
    levels = levels[..., 0] if levels.shape[2:] == (1,) else levels
    has_channels = levels.ndim == 2 or levels.shape[2:] in ((3,), (4,))
    if not has_channels or levels.dtype.kind not in "buif" or not levels.size:
        raise InputError(
            f"an image is an array of grey, RGB or RGBA levels, not {levels.dtype} {levels.shape}"
        )
    check_limit("pixels", levels.shape[0] * levels.shape[1])
    return Image.fromarray(levels if levels.dtype == np.uint8 else _in_8_bits(levels))


def _turned_upright(image: Image.Image) -> Image.Image:
    image.load()
    if image.format == "TIFF":  # Pillow turns these as it loads them
        return image
    # ImageOps.exif_transpose also writes the EXIF back, which fails on any tag of an unusual type.
    transposition = TRANSPOSITIONS.get(_orientation(image))
    return image if transposition is None else image.transpose(transposition)


def _orientation(image: Image.Image) -> int:
    with suppress(Exception):  # the tag is absent or no number, or the EXIF is broken in one of many ways
        return int(image.getexif()[ExifTags.Base.Orientation])
    exif = image.info.get("exif")
    if not exif:
        return UPRIGHT
    try:
        return _scan_for_orientation(exif)
    except KeyError, TypeError, struct.error:
        note("its EXIF data is damaged, so the image is taken to be upright as stored")
        return UPRIGHT


def _scan_for_orientation(exif: bytes) -> int:
    """Look at the orientation's entry alone, since Pillow gives up at the first broken entry before it."""
    data = exif.removeprefix(b"Exif\0\0")
    byte_order = {b"II": "<", b"MM": ">"}[data[:2]]
    (directory,) = struct.unpack_from(byte_order + "4xI", data)
    (entries,) = struct.unpack_from(byte_order + "H", data, directory)
    for index in range(entries):
        start = directory + 2 + index * EXIF_ENTRY_BYTES
        tag, value_type, _, value = struct.unpack_from(byte_order + "HHI4s", data, start)
        if tag == ExifTags.Base.Orientation:
            return int(struct.unpack_from(byte_order + EXIF_INTEGER_TYPES[value_type], value)[0])
    return UPRIGHT


def _is_deep(image: Image.Image) -> bool:
    """Whether the image has grey levels of more than 8 bits, which Pillow's conversions would clip."""
    return image.mode.startswith(("I", "F"))


def _in_8_bits(deep: Array) -> Array:
    levels = np.nan_to_num(deep.astype(np.float32)).clip(0)
    brightest = levels.max()
    white = next((white for white in DEEP_WHITES if brightest <= white), brightest)
    return np.asarray(np.rint(levels * (WHITE / white)), dtype=np.uint8)


def _converted(image: Image.Image, mode: str, backdrop: int) -> Array:
    """The pixels in `mode`, which is "L" or "RGB"."""
    if _is_deep(image):
        image = Image.fromarray(_in_8_bits(np.asarray(image)))
    elif image.has_transparency_data:
        with_alpha = image.convert("RGBA")
        behind = Image.new("L", image.size, backdrop).convert(mode)
        image = Image.composite(with_alpha.convert(mode), behind, with_alpha.getchannel("A"))
    return np.asarray(image.convert(mode))
