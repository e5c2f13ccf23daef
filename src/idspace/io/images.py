"""Still images as they come, to upright grey arrays."""

import warnings
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from idspace.arrays import Array
from idspace.errors import InputError, reading
from idspace.io.limits import check_limit

# Named, so that no file reaches the decoders that start other programs.
FORMATS = ("JPEG", "PNG", "PPM", "BMP", "TIFF", "WEBP", "GIF")


def is_image(path: Path) -> bool:
    """Whether the content is an image, whatever the file is called."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS):
            return True
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False


def read_image(path: str | PathLike[str], at_least: int | None = None, backdrop: int = 128) -> Array:
    """Grey levels 0-255 as uint8, (height, width), turned as EXIF says.

    A JPEG is decoded at a smaller scale if its sides stay `at_least` long. Transparent pixels become
    `backdrop`.
    """
    with reading(path), warnings.catch_warnings(action="ignore"):
        try:
            with Image.open(path, formats=FORMATS) as image:
                check_limit("pixels", image.width * image.height)
                if at_least:
                    image.draft("L", (at_least, at_least))
                ImageOps.exif_transpose(image, in_place=True)
                return _grey(image, backdrop)
        except UnidentifiedImageError as error:
            raise InputError("not an image: JPEG, PNG, PGM, BMP, TIFF, WebP and GIF are read") from error
        except InputError:
            raise
        except (Image.DecompressionBombError, SyntaxError, ValueError, EOFError) as error:
            raise InputError(f"cannot decode the image: {error}") from error


def _grey(image: Image.Image, backdrop: int) -> Array:
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        levels = np.nan_to_num(np.asarray(image, dtype=np.float32)).clip(0)
        white = next((top for top in (1, 255, 4095) if levels.max() <= top), max(65535, levels.max()))
        return np.asarray(np.rint(levels * (255 / white)), dtype=np.uint8)
    if image.has_transparency_data:
        grey, alpha = image.convert("RGBA").convert("LA").split()
        image = Image.composite(grey, Image.new("L", image.size, backdrop), alpha)
    return np.asarray(image.convert("L"))
