"""Files to samples and features."""

import os
from pathlib import Path
from unittest import mock

import av
import cv2
import numpy as np
from joblib import parallel_config
from PIL import Image
from skimage.data import astronaut, lfw_subset
from threadpoolctl import threadpool_limits
from timing import alone, beside, best, duration

import idspace
from idspace.demo.video import filmed, walker_masks, write_video
from idspace.demo.walkers import NAMES, PARENTS, simulate
from idspace.features import GaborFeatures
from idspace.io import read_motion
from idspace.io.recordings import Recording
from idspace.kinds import ReadOptions, get_kind
from idspace.networks import FOLDER_VARIABLE, NETWORKS
from idspace.vision.face_networks import CROP_POINTS


def write_amc(walk, path):
    bones = [
        f"begin\nname {name}\ndirection {x} {y} {z}\nlength 1\naxis 0 0 20 XYZ\ndof rx ry rz\nend"
        for name, (x, y, z) in zip(NAMES[1:], walk.offsets[1:], strict=True)
    ]
    names = ["root", *NAMES[1:]]
    tree = [f"{names[parent]} {name}" for name, parent in zip(names[1:], PARENTS[1:], strict=True)]
    sections = [":root\norder TX TY TZ RX RY RZ", ":bonedata", *bones, ":hierarchy\nbegin", *tree, "end"]
    path.with_suffix(".asf").write_text("\n".join(sections))
    with path.open("w") as file:
        for number, (place, angles) in enumerate(zip(walk.path, walk.angles, strict=True), 1):
            rows = [[*place, *angles[0]], *angles[1:]]
            lines = (
                " ".join([name, *(f"{value:.3f}" for value in row)])
                for name, row in zip(names, rows, strict=True)
            )
            print(number, *lines, sep="\n", file=file)


def motion():
    import pybvh

    for seconds in (4, 200):
        walk = simulate(0, 0, seconds, rate=120)
        walk.write_bvh(Path("walk.bvh"))
        write_amc(walk, Path("walk.amc"))
        peer = best(lambda: pybvh.read_bvh_file("walk.bvh").node_positions(), 7)
        for name in ("walk.bvh", "walk.amc"):
            ours = best(lambda name=name: read_motion(name), 7)
            beside(f"{name[-3:].upper()} to positions, {len(walk.path):,} frames", ours, "pybvh on BVH", peer)
        alone(
            f"BVH to gait cycles, {len(walk.path):,} frames",
            f"{1000 * best(lambda: idspace.inspect('walk.bvh')):.0f} ms",
        )


def gabor():
    images = np.random.default_rng(0).random((500, 64, 44), dtype=np.float32)
    filters = []
    for k in np.pi / 2 / np.sqrt(2) ** np.arange(5):
        reach = round(3 * 2 * np.pi / k)  # three standard deviations
        y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        for angle in np.pi * np.arange(8) / 8:
            wave = np.exp(
                1j * k * (x * np.cos(angle) + y * np.sin(angle)) - k**2 * (x**2 + y**2) / (8 * np.pi**2)
            )
            filters.append((wave.real.astype(np.float32), wave.imag.astype(np.float32)))

    def peer():
        for image in images:
            for parts in filters:
                np.hypot(
                    *(
                        cv2.filter2D(image, -1, part, borderType=cv2.BORDER_CONSTANT)[2::4, 2::4]
                        for part in parts
                    )
                )

    beside(
        "Gabor features, 500 images of 64x44",
        best(lambda: GaborFeatures().transform(images), 9),
        "cv2.filter2D",
        best(peer),
    )


def mog2(path):
    subtractor, square = cv2.createBackgroundSubtractorMOG2(), np.ones((3, 3), np.uint8)
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for frame in container.decode(video=0):
            mask = (subtractor.apply(frame.to_ndarray(format="gray")) == 255).view(np.uint8)
            mask = cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, square), cv2.MORPH_CLOSE, square)
            count, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
            if count > 1:
                left, top, width, height, _ = stats[largest := 1 + stats[1:, 4].argmax()]
                cv2.resize(
                    (labels[top : top + height, left : left + width] == largest).view(np.uint8), (44, 64)
                )


@mock.patch.dict(os.environ, {FOLDER_VARIABLE: "no-networks"})
def video():
    for size, passes in (((160, 120), 4), ((160, 120), 40), ((1920, 1080), 2)):
        write_video(Path("walk.mp4"), filmed(walker_masks(0, 0, size, passes)))
        assert idspace.inspect("walk.mp4")[0]["samples"]
        ours = best(lambda: idspace.inspect("walk.mp4"), 5)
        beside(
            f"Video to samples, {size[0]}x{size[1]}, {passes} passes",
            ours,
            "OpenCV MOG2",
            best(lambda: mog2("walk.mp4"), 5),
        )


def both_networks_on_every_frame(path):
    """The plain way to run the pair, with the same runtime and threads. It goes no further than masks."""
    from ai_edge_litert.interpreter import Interpreter

    def loaded(name):
        network = Interpreter(str(NETWORKS[name].path), num_threads=cv2.getNumberOfCPUs())
        network.allocate_tensors()
        return network

    def run(network, pixels, output):
        network.set_tensor(network.get_input_details()[0]["index"], pixels[None])
        network.invoke()
        return network.get_tensor(network.get_output_details()[output]["index"])

    detector, landmarks = loaded("pose_detector"), loaded("pose_landmarks")
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for frame in container.decode(video=0):
            image = frame.to_ndarray(format="rgb24")
            run(detector, cv2.resize(image, (224, 224)) / np.float32(127.5) - 1, 0)
            run(landmarks, cv2.resize(image[:, : len(image)], (256, 256)) / np.float32(255), 2)


def video_networks():
    """A walker who is in view throughout, and one who comes and goes."""
    if any(network.state() != "in place" for network in NETWORKS.values()):
        return alone("Video with the networks", "they are not in place")
    in_view = [mask for mask in walker_masks(0, 0, (1920, 1080), 4) if mask[:300].any()]
    for case, masks in (("always in view", in_view), ("coming and going", walker_masks(0, 0, (1920, 1080)))):
        write_video(Path("walk.mp4"), filmed(masks))
        assert idspace.inspect("walk.mp4")[0]["samples"]
        with av.open("walk.mp4") as container:
            frames = container.streams.video[0].frames
        ours = best(lambda: idspace.inspect("walk.mp4"))
        beside(
            f"Video to samples with networks, 1920x1080, {case}: {frames / ours:.0f} frames a second",
            ours,
            "both networks on every frame",
            best(lambda: both_networks_on_every_frame("walk.mp4")),
        )


def face_features(path):
    kind = get_kind("face")
    return kind.default_features().blocks(next(kind.observe(Recording(path), ReadOptions())).samples)


def faces():
    portrait = Image.fromarray(astronaut()).crop((20, 0, 420, 300))
    grain = np.random.default_rng(0).normal(0, 3, (3000, 4000, 3))  # a camera's photos are not smooth
    photos = {
        "crop": portrait.crop((157, 55, 257, 177)).resize((92, 112)),
        "640x480": portrait.resize((640, 480)),
        "12-megapixel": Image.fromarray(
            (portrait.resize((4000, 3000)) + grain).clip(0, 255).astype(np.uint8)
        ),
    }
    for name, photo in photos.items():
        photo.save("photo.jpg", quality=92)
        ours = best(lambda: face_features("photo.jpg"), 7)
        if name == "12-megapixel":
            beside(
                f"Photo to features, {name}",
                ours,
                "Pillow, decoding only",
                best(lambda: Image.open("photo.jpg").load(), 7),
            )
        alone(f"Photos a second on one core, {name}", f"{1 / ours:.0f}")


def face_networks():
    """From file to answer on one core, beside a plain loop over the same two networks."""
    if any(network.state() != "in place" for network in NETWORKS.values()):
        return alone("Photos with the networks", "they are not in place")
    portrait = Image.fromarray(astronaut()).crop((100, 0, 350, 250))
    files = [f"{index}.jpg" for index in range(100)]
    for index, name in enumerate(files):
        portrait.rotate(index / 10).save(name)
    gallery = idspace.Gallery("faces.db")
    gallery.enroll(
        {f"p{index}": np.uint8(255 * crop) for index, crop in enumerate(lfw_subset()[:100])}, kind="face"
    )

    detector = cv2.FaceDetectorYN.create(str(NETWORKS["yunet"].path), "", (250, 250), 0.6)
    describer, people = cv2.dnn.readNet(str(NETWORKS["sface"].path)), np.ones((100, 128), np.float32)
    places = np.column_stack([CROP_POINTS.real, CROP_POINTS.imag])

    def plain_loop():
        for image in map(cv2.imread, files):
            matrix, _ = cv2.estimateAffinePartial2D(detector.detect(image)[1][0, 4:14].reshape(5, 2), places)
            describer.setInput(
                cv2.dnn.blobFromImage(cv2.warpAffine(image, matrix, (112, 112)), swapRB=True), "data"
            )
            (people @ describer.forward()[0]).argmax()

    cv2.setNumThreads(1)
    with threadpool_limits(1), parallel_config("sequential"), mock.patch("os.process_cpu_count", lambda: 1):
        ours, theirs = best(lambda: gallery.identify(files)), best(plain_loop)
    cv2.setNumThreads(-1)
    beside("Photo to answer with the networks, one core", ours / 100, "OpenCV's two networks", theirs / 100)
    alone(
        "Photo to answer with the networks, every core",
        duration(best(lambda: gallery.identify(files * 5)) / 500),
    )


CASES = motion, gabor, video, video_networks, faces, face_networks
