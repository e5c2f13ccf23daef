"""Reading a ready-made gait energy image as one sample."""

import numpy as np

from idspace.errors import InputError
from idspace.io.images import AnyImage, read_image
from idspace.kinds.silhouette.normalisation import normalised
from idspace.kinds.silhouette.samples import SilhouetteSteps
from idspace.vision.figures import Figure

BODY_LEVEL = 0.25  # a pixel is part of the body above this share of the brightest value

# An image beyond these limits is not a bright figure on black.
FEWEST_ROWS = 8  # that the body spans
LARGEST_BODY = 0.8  # as a share of the image's area
WIDEST_IMAGE = 20  # body heights


def averaged_step(content: AnyImage) -> SilhouetteSteps:
    """Crop, size and centre an averaged silhouette, as the frames of a walk are.

    Parameters
    ----------
    content : path, image or ndarray
        A bright figure on black. It is not mirrored.

    Returns
    -------
    SilhouetteSteps
        One step, which has only a mean image.

    Raises
    ------
    InputError
        If the image shows no such figure.
    """
    image = read_image(content, backdrop=0)
    body = image > BODY_LEVEL * image.max()
    body_rows = np.flatnonzero(body.any(axis=1))
    too_small = len(body_rows) < FEWEST_ROWS or image.shape[1] > WIDEST_IMAGE * len(body_rows)
    if too_small or body.mean() > LARGEST_BODY:
        raise InputError("no averaged silhouette: expected a bright figure on black")

    cropped = image[body_rows[0] : body_rows[-1] + 1]
    shape = np.rint(cropped * (255 / image.max())).astype(np.uint8)
    height, width = shape.shape
    upper_body = shape[: height // 2]
    middle = float(np.average(np.arange(0.5, width), weights=upper_body.sum(axis=0)))
    figure = Figure(time=0, shape=shape, left=0, top=0, width=width, height=height, middle=middle)
    return SilhouetteSteps(normalised(figure)[None, None], cycle=np.zeros(1, int))
