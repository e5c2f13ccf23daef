"""Videos as cameras, editors and failed copies leave them."""

import io
import wave
import zipfile
from contextlib import suppress

import av
import numpy as np
import pytest
from helpers import walkers_in
from PIL import Image

from idspace import InputError
from idspace.demo.video import filmed, walker_masks, write_video
from idspace.io.video import read_frames
from idspace.notes import collecting_notes

FRAMES = 60
INDEX_FIRST = {"movflags": "faststart"}


def pictures():
    """A patch that moves in the top left corner, so that no two orientations look alike."""
    frames = np.random.default_rng(0).integers(40, 60, (FRAMES, 48, 64), np.uint8)
    for index, frame in enumerate(frames):
        frame[4:16, index // 4 : index // 4 + 12] = 220
    return frames


def encode(path, codec="libx264", rate=25, options=None, prepare=lambda stream: None):
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, rate, width=64, height=48)
        stream.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        prepare(stream)
        for picture in pictures():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
        container.mux(stream.encode())
    return path


def read(path, rate=None):
    with collecting_notes() as notes:
        return list(read_frames(path, rate)), notes


def packet_places(path):
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux() if packet.size]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_all_eight_orientations_are_shown_as_a_player_shows_them(tmp_path, degrees, mirrored):
    stored = read(encode(tmp_path / "plain.mp4"))[0][0]
    path = encode(tmp_path / "a.mp4", prepare=lambda stream: stream.set_display_rotation(degrees, mirrored))
    shown = read(path)[0][0]
    expected = np.rot90(stored.luma, degrees // 90)
    np.testing.assert_array_equal(shown.luma, np.fliplr(expected) if mirrored else expected)
    assert shown.chroma.shape == (2, expected.shape[0] // 2, expected.shape[1] // 2)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_tags_may_be_in_any_encoding(tmp_path, name):
    def add_tags(stream):
        stream.container.metadata["title"] = "caf# one"
        stream.metadata["title"] = stream.metadata["handler_name"] = "caf# two"

    path = encode(tmp_path / name, prepare=add_tags)
    assert b"caf#" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"caf#", "café".encode("latin-1")))
    frames, notes = read(path)
    assert (len(frames), notes) == (FRAMES, [])


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv", "a.avi", "a.ts", "a.flv", "a.nut", "a.h264"])
def test_a_whole_video_gives_every_frame_and_no_note(tmp_path, name):
    frames, notes = read(encode(tmp_path / name))
    assert (len(frames), notes) == (FRAMES, [])


@pytest.mark.parametrize(
    ("name", "options", "share_of_packet"),
    [("a.mp4", INDEX_FIRST, 0.5), ("a.mp4", INDEX_FIRST, 0), ("a.mkv", None, 0.5), ("a.avi", None, 0.5)],
)
def test_a_video_that_is_cut_short_gives_its_first_frames_and_a_note(
    tmp_path, name, options, share_of_packet
):
    path = encode(tmp_path / name, options=options)
    start, size = packet_places(path)[30]
    path.write_bytes(path.read_bytes()[: start + int(share_of_packet * size)])
    frames, notes = read(path)
    assert len(frames) in (30, 31)  # the decoder may patch up the half frame
    assert notes == [f"the video is cut short; the {len(frames)} frames that decode are used"]


@pytest.mark.parametrize("rate", [None, 25])
def test_time_advances_over_damaged_packets(tmp_path, rate):
    path = encode(tmp_path / "a.mov", "mjpeg")
    data = bytearray(path.read_bytes())
    for start, size in packet_places(path)[20:23]:
        data[start : start + size] = bytes(size)
    path.write_bytes(data)
    frames, notes = read(path, rate)
    assert notes == ["the video is damaged in places; the 57 frames that decode are used"]
    assert frames[20].time - frames[19].time == pytest.approx(4 / 25)


@pytest.mark.parametrize(("name", "codec"), [("a.h264", "libx264"), ("a.hevc", "libx265")])
def test_a_stream_with_no_container_has_the_rate_that_its_codec_states(tmp_path, name, codec):
    frames, notes = read(encode(tmp_path / name, codec, rate=15))
    assert np.diff([frame.time for frame in frames]) == pytest.approx([1 / 15] * (FRAMES - 1))
    assert notes == []


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [("a.mjpeg", "mjpeg", {}), ("a.hevc", "libx265", {"x265-params": "vui-timing-info=0"})],
)
def test_a_stream_that_states_no_rate_asks_for_one(tmp_path, name, codec, options):
    path = encode(
        tmp_path / name, codec, 10, prepare=lambda stream: stream.codec_context.options.update(options)
    )
    (note,) = read(path)[1]
    assert "--rate" in note
    frames, notes = read(path, rate=10)
    assert frames[1].time - frames[0].time == pytest.approx(0.1)
    assert notes == []


@pytest.mark.parametrize("slowdown", [2, 4])
def test_slow_motion_gives_the_same_steps_with_its_rate_or_with_a_note(tmp_path, monkeypatch, slowdown):
    monkeypatch.setattr("idspace.demo.video.RATE", 25 * slowdown)
    masks = np.array(list(walker_masks(0, 0, passes=1)))
    write_video(tmp_path / "usual.mp4", filmed(masks[::slowdown]), rate=25)
    write_video(tmp_path / "slow.mp4", filmed(masks), rate=25)
    usual = walkers_in(tmp_path / "usual.mp4")[0].samples
    for rate in (25 * slowdown, None):
        with collecting_notes() as notes:
            slow = walkers_in(tmp_path / "slow.mp4", rate=rate)[0].samples
        assert len(slow) == pytest.approx(len(usual), abs=1)
        assert np.abs(slow.steps.mean(axis=0) - usual.steps.mean(axis=0)).mean() < 5  # grey levels
        assert len(slow.frames) / len(slow) == pytest.approx(len(usual.frames) / len(usual), rel=0.2)
        assert any("--rate" in note for note in notes) == (rate is None)


def zipped(*names):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "content")
    return data.getvalue()


def still():
    Image.radial_gradient("L").save(data := io.BytesIO(), "JPEG")
    return data.getvalue()


def sound():
    with wave.open(data := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(8000))
    return data.getvalue()


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.h264"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (bytes(9000), "zeros"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 1\n", "Git LFS pointer"),
        (b"<!DOCTYPE html><title>Sign in</title>", "web page"),
        (b"time,x\n0,1\n", "it is text"),
        (zipped("walk.mp4"), "zip archive"),
        (zipped("[Content_Types].xml", "xl/workbook.xml"), "it is a spreadsheet$"),
        (still(), "still image"),
        (sound(), "holds no video"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_video_is_named_for_what_it_is(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


@pytest.mark.parametrize("bytes_of_index", [-500, 0, 100])
def test_an_mp4_whose_index_was_never_written_says_so(tmp_path, bytes_of_index):
    path = encode(tmp_path / "a.mp4")
    data = path.read_bytes()
    path.write_bytes(data[: data.rindex(b"moov") - 4 + bytes_of_index])
    with pytest.raises(InputError, match="no index"):
        read(path)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts", "a.flv", "a.h264"])
def test_random_damage_gives_frames_in_order_or_an_input_error(tmp_path, name):
    whole = np.frombuffer(encode(tmp_path / name).read_bytes(), np.uint8)
    random = np.random.default_rng(0)
    readable = 0
    for _ in range(40):
        data = whole.copy()
        data[random.integers(len(data), size=20)] = random.integers(256, size=20)
        (tmp_path / name).write_bytes(data.tobytes())
        with suppress(InputError):
            frames, _ = read(tmp_path / name)
            assert (np.diff([frame.time for frame in frames]) > 0).all()
            readable += 1
    assert readable >= 10
