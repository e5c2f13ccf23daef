"""What files are, by their names, and the order in which a folder holds them."""

import re
from pathlib import Path


def _endings(words: str) -> frozenset[str]:
    return frozenset(f".{word}" for word in words.split())


IMAGES = _endings("jpg jpeg jpe jfif png pgm ppm pbm pnm bmp tif tiff webp gif heic heif hif avif")
VIDEOS = _endings(
    "mp4 m4v mov avi mkv webm mpg mpeg mts m2ts ts wmv flv 3gp ogv mxf y4m dv vob h264 h265 hevc mjpeg nut"
)
STACKS = _endings("npy pkl")  # of masks
ARCHIVES = _endings("zip tar gz tgz bz2 xz zst 7z rar")
SPREADSHEETS = _endings("xlsx xlsm xls ods numbers")
OTHER_PHOTOS = _endings("dng cr2 cr3 nef arw raf orf rw2 pef srw jxl jp2 psd tga exr")
OTHER_MOTION = _endings("fbx mvnx mvn tdf tak qtm mdd htr glb gltf")
OTHER_ARRAYS = _endings("npz mat h5 hdf5 pt")
PLACEHOLDERS = _endings("icloud")
# What to tell a user who gives a file of a format that is not read.
UNREAD_FORMATS = {
    ARCHIVES: "an archive: unpack it",
    SPREADSHEETS: 'a spreadsheet: save it as "CSV UTF-8"',
    OTHER_PHOTOS: "a photo in a format that is not read: export it as JPEG or PNG",
    OTHER_MOTION: "motion in a format that is not read: export it as BVH, C3D or TRC",
    OTHER_ARRAYS: "arrays in a format that is not read: save each recording as .npy or CSV",
    PLACEHOLDERS: "a placeholder for a file that is still in the cloud: download it",
}
SYSTEM_FILES = re.compile(r"\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|__MACOSX|\.git.*", re.IGNORECASE)


def ending(path: Path) -> str:
    """The last suffix of `path`, in lower case."""
    return path.suffix.lower()


def unread_format(path: Path) -> str | None:
    """What `path` is and what to do about it, if it is of a format that is known and not read."""
    return next((advice for endings, advice in UNREAD_FORMATS.items() if ending(path) in endings), None)


def natural_key(name: str) -> tuple[list[str], str]:
    """What to sort names by, so that 2 comes before 10."""
    return [part.zfill(30) for part in re.split(r"(\d+)", name.lower())], name


def entries_of(folder: Path) -> list[Path]:
    """What `folder` holds, in natural order, and without the files that systems leave behind."""
    entries = (path for path in folder.iterdir() if not SYSTEM_FILES.fullmatch(path.name))
    return sorted(entries, key=lambda path: (natural_key(path.stem)[0], path.name))


def is_hidden(path: Path) -> bool:
    """Whether the name of `path` begins with a dot."""
    return path.name.startswith(".")


def frames_in(folder: Path) -> list[Path]:
    """The images that `folder` holds, in order."""
    return [path for path in entries_of(folder) if ending(path) in IMAGES and not is_hidden(path)]
