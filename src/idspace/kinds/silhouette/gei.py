"""A ready-made averaged silhouette as one sample."""

import numpy as np

from idspace.errors import InputError
from idspace.io.images import AnyImage, read_image
from idspace.kinds.silhouette.passes import normalised
from idspace.kinds.silhouette.samples import SilhouetteSteps
from idspace.vision.figures import Figure


def averaged_step(content: AnyImage) -> SilhouetteSteps:
    """The image cropped, sized and centred as the frames of a walk are."""
    image = read_image(content, backdrop=0)
    body = image > image.max() / 4
    rows = np.flatnonzero(body.any(axis=1))
    if len(rows) < 8 or body.mean() > 0.8 or image.shape[1] > 20 * len(rows):
        raise InputError("no averaged silhouette: expected a bright figure on black")
    shape = np.rint(image[rows[0] : rows[-1] + 1] * (255 / image.max())).astype(np.uint8)
    height, width = shape.shape
    middle = np.average(np.arange(0.5, width), weights=shape[: height // 2].sum(axis=0))
    figure = Figure(0, shape, 0, 0, width, height, float(middle), (height, width))
    return SilhouetteSteps(normalised(figure)[None, None], cycle=np.zeros(1, int))
