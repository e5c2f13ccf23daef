"""Which values of a mask mean the walker. Each tool that writes masks has a convention of its own."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError

RGB, RGBA = 3, 4  # channels
MOST_LABELS = 64  # human parsers have up to about 30 parts; soft masks have far more levels
# Levels of which the dim ones are shadow: OpenCV's background subtractors, and CDnet's ground truth.
SHADOW_LEVELS = ({0, 127, 255}, {0, 50, 170, 255}, {0, 50, 85, 170, 255})

# Shares of the strongest contrast with the background.
NOISE = 0.1  # JPEG ringing and a network's doubt about the background mostly stay below this
EMPTY = 0.25  # a soft mask that never reaches this holds noise and no figure
UNEVEN = 0.02  # a mask's background is flatter than this, and even a plain wall is not

# Dim pixels are body parts, not a soft outline, if they are this much of the figure and this often level.
LEAST_DIM_SHARE = 0.03
LEAST_LEVEL_SHARE = 0.25
DIMMEST_PART = 0.05  # the quantile of the level dim pixels that is taken as the dimmest part


@dataclass(frozen=True)
class Convention:
    """How the frames of one recording mark the walker.

    Attributes
    ----------
    in_alpha : bool
        Whether the mask is the alpha channel, whatever the colours are.
    background : tuple of float
        The background's red, green and blue, or its one value three times.
    is_logit : bool
        Whether the walker is what lies above zero.
    threshold : float or None
        The contrast with the background above which a pixel is the walker. If None, it is half of each
        frame's strongest contrast.
    empty : float
        A frame with no contrast above this shows nobody.
    """

    in_alpha: bool = False
    background: tuple[float, ...] = (0, 0, 0)
    is_logit: bool = False
    threshold: float | None = None
    empty: float = 0

    def mask(self, frame: Array) -> Array:
        """The walker in `frame` as uint8 ones, among zeros."""
        return np.asarray(self.masks(frame[None])[0])

    def masks(self, frames: Array) -> Array:
        """The same for each frame of a stack."""
        contrasts = self.contrasts(frames)
        if self.threshold is not None:
            return np.ascontiguousarray(contrasts > self.threshold).view(np.uint8)
        strongest = contrasts.max(axis=(1, 2), keepdims=True)
        halfway = strongest / 2 if strongest.dtype.kind == "f" else strongest // 2  # integers compare faster
        thresholds = np.where(strongest > self.empty, halfway, strongest)
        return np.ascontiguousarray(contrasts > thresholds).view(np.uint8)

    def contrasts(self, frames: Array) -> Array:
        """How far each pixel of a stack is from the background, in the channel where it is farthest."""
        values = _values(frames, self.in_alpha)
        if values.ndim == 3 and (self.is_logit or not any(self.background)):
            return values
        channels = values[None] if values.ndim == 3 else np.moveaxis(values, -1, 0)
        background = np.array(self.background, np.float32).reshape(RGB, 1, 1, 1)
        return np.asarray(np.abs(channels.astype(np.float32, order="C") - background).max(axis=0))


def infer_convention(frames: list[Array]) -> Convention:
    """Work out the convention of a recording from a few of its frames.

    Parameters
    ----------
    frames : list of ndarray
        Each of shape (height, width), or with a last axis of RGB or RGBA.

    Raises
    ------
    InputError
        If the frames are photographs and not masks.
    """
    in_alpha = any(_has_alpha(frame[None]) and np.ptp(frame[..., -1]) > 0 for frame in frames)
    values = [_values(frame[None], in_alpha)[0] for frame in frames]
    if all(_is_plain(each) for each in values):
        return Convention(in_alpha)

    border = np.concatenate([_border(each) for each in values])
    background = np.median(border, axis=0)
    has_fractions = values[0].dtype.kind == "f"
    if has_fractions and background.max() < 0 < max(each.max() for each in values):
        return Convention(in_alpha, is_logit=True, threshold=0)

    convention = Convention(in_alpha, tuple(background.tolist()))
    contrasts = [convention.contrasts(frame[None])[0].astype(np.float32) for frame in frames]
    strongest = max(float(contrast.max()) for contrast in contrasts)
    is_uneven = np.median(np.abs(border - background)) > UNEVEN * strongest
    is_dark = background.max() <= EMPTY * strongest
    if is_uneven and not is_dark:
        raise InputError(
            "the frames are photographs, not masks, since their background is not of one value: "
            "give the video itself"
        )
    if is_uneven:  # noise about zero, not a value of its own
        convention = Convention(in_alpha)
    return replace(convention, threshold=_label_threshold(contrasts, strongest), empty=EMPTY * strongest)


def _has_alpha(frames: Array) -> bool:
    return frames.ndim == 4 and frames.shape[-1] == RGBA


def _values(frames: Array, in_alpha: bool) -> Array:
    """The channels of a stack that hold the masks, as finite numbers."""
    if _has_alpha(frames):
        frames = frames[..., -1] if in_alpha else frames[..., :RGB]
    if frames.dtype.kind == "f":
        return np.nan_to_num(frames.astype(np.float32), posinf=1, neginf=-1)
    return frames.view(np.uint8) if frames.dtype == bool else frames


def _is_plain(values: Array) -> bool:
    """Whether a frame has one value on zeros, with zeros in its corners, and so needs no study."""
    if values.ndim != 2 or values[0, 0] or values[0, -1] or values[-1, 0] or values[-1, -1]:
        return False
    marked = np.count_nonzero(values)
    return bool(marked == 0 or marked == np.count_nonzero(values == values.max()))


def _border(values: Array) -> Array:
    """The outermost pixels, (pixels, 3). Most of them are background, even in a tight crop."""
    values = np.atleast_3d(values)
    pixels = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
    return np.broadcast_to(pixels, (len(pixels), RGB)).astype(np.float32)


def _label_threshold(contrasts: list[Array], strongest: float) -> float | None:
    """A threshold below the dimmest body part, or None if the masks do not label parts.

    Labels and soft masks both have dim pixels. Those of a label form level patches, while those of a soft
    mask form a slope around the figure.
    """
    levels = np.unique(np.concatenate([contrast[contrast > 0] for contrast in contrasts]))
    if len(levels) <= MOST_LABELS and {0, *levels.tolist()} in SHADOW_LEVELS:
        return None
    # Compression scatters values just below the top. So do consecutive labels, but they are small numbers.
    is_compressed = strongest > MOST_LABELS and strongest - 1 in levels
    is_exact = len(levels) <= MOST_LABELS and not is_compressed
    noise = 0 if is_exact else NOISE * strongest

    figure_pixels = dim_pixels = 0
    level_values = []
    for contrast in contrasts:
        is_dim = (contrast > noise) & (contrast <= strongest / 2)
        window = np.ones((2, 2) if is_exact else (3, 3), np.uint8)  # a slope takes more room to show in noise
        is_level = cv2.morphologyEx(contrast, cv2.MORPH_GRADIENT, window) <= noise / 2
        figure_pixels += int(np.count_nonzero(contrast > noise))
        dim_pixels += int(np.count_nonzero(is_dim))
        level_values.append(contrast[is_dim & is_level])
    parts = np.concatenate(level_values)
    if dim_pixels <= LEAST_DIM_SHARE * figure_pixels or len(parts) < LEAST_LEVEL_SHARE * dim_pixels:
        return None
    return 0 if is_exact else float(np.quantile(parts, DIMMEST_PART)) / 2
