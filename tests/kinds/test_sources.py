"""Manifests and folders: which recordings they stand for, and what becomes of the other files."""

import shutil

import pytest
from PIL import Image
from skimage.data import lfw_subset

import idspace
from idspace import InputError
from idspace.io.files import frames_in
from idspace.io.recordings import UnreadableRecording
from idspace.kinds import get_kind
from idspace.kinds.motion import MotionKind
from idspace.kinds.sources import find_recordings, settle_kind
from idspace.notes import collecting_notes

MOTION = get_kind("motion")
MANIFEST = "path,person,session\nw/a.bvh,007,1\nw/b.bvh,NA,\nw/c.bvh,-1,2\nw/d.bvh,Zoë,2\n"


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("x")


def listed(root, kind, person=None):
    return [(str(r.path.relative_to(root)), r.person) for r in find_recordings(root, get_kind(kind), person)]


@pytest.mark.parametrize(
    "save",
    [
        str,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: text.replace(",", "\t").replace("path", "Path").replace("person", "PERSON"),
        lambda text: "Walks, spring\n\n" + text.replace(",", " , ").replace("\n", "\n,,\n"),
        lambda text: text.replace("/", "\\").replace("Zoë", '"Zoe\u0308"'),
    ],
)
def test_a_manifest_reads_the_same_however_it_is_saved(tmp_path, save):
    (tmp_path / "list.csv").write_bytes(save(MANIFEST).encode())
    found = find_recordings(tmp_path / "list.csv", MOTION)
    assert [r.path for r in found] == [tmp_path / "w" / f"{name}.bvh" for name in "abcd"]
    assert [(r.person, r.session) for r in found] == [("007", "1"), ("NA", None), ("-1", "2"), ("Zoë", "2")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"file,person\na.bvh,ana\n", "no header row with a path column"),
        (b"path,person\na.bvh,Smith, Ana\n", "line 2 has 3 cells"),
        (b"path,person,Person\na.bvh,a,b\n", "2 columns named 'person'"),
        (b'path,person\na.bvh,"ana\nb.bvh,ben\n', "quote"),
        (MANIFEST.encode("cp1252"), "not UTF-8"),
        (MANIFEST.encode("utf-16"), "UTF-8"),
    ],
)
def test_an_unclear_manifest_is_refused(tmp_path, data, cause):
    (tmp_path / "list.csv").write_bytes(data)
    with pytest.raises(InputError, match=f"list.csv: .*{cause}"):
        find_recordings(tmp_path / "list.csv", MOTION)


def test_the_first_folder_level_names_the_person(tmp_path):
    touch(tmp_path, "ana/day 1/a.BVH", "ana/notes.csv", "ana/._a.bvh", "ben/b.amc", "ben/b.asf", "loose.trc")
    (tmp_path / "ana" / "loop").symlink_to(tmp_path)
    assert listed(tmp_path, "motion") == [
        ("ana/day 1/a.BVH", "ana"),
        ("ben/b.amc", "ben"),
        ("loose.trc", None),
    ]
    assert {person for _, person in listed(tmp_path, "motion", "cyd")} == {"cyd"}
    assert settle_kind(None, tmp_path) is MOTION


def test_a_data_set_of_person_condition_and_view_is_read_as_it_is(tmp_path):
    touch(
        tmp_path,
        "001/nm-01/090/10.png",
        "001/nm-01/090/2.png",
        "002/bg-01/000/1.png",
        "002/walk.mp4",
        "002/cover.png",
    )
    expected = [("001/nm-01/090", "001"), ("002/bg-01/000", "002"), ("002/walk.mp4", "002")]
    assert listed(tmp_path, "silhouette") == expected
    assert [path.name for path in frames_in(tmp_path / "001/nm-01/090")] == ["2.png", "10.png"]


def test_a_video_beside_a_folders_frames_is_a_recording_too(tmp_path):
    touch(tmp_path, *(f"ana/{frame}.png" for frame in range(9)), "ana/walk.mp4")
    assert listed(tmp_path, "silhouette") == [("ana", "ana"), ("ana/walk.mp4", "ana")]


def test_photos_are_known_by_content_and_leave_the_kind_open(tmp_path):
    touch(tmp_path, "ana/Thumbs.db", "ana/.DS_Store", "ana/README")
    Image.new("L", (9, 9)).save(tmp_path / "ana" / "scan", "PNG")
    assert listed(tmp_path, "face") == [("ana/scan", "ana")]
    with pytest.raises(InputError, match="--kind"):
        settle_kind(None, tmp_path)


def test_what_is_passed_over_is_named(tmp_path):
    touch(tmp_path, "ana/a.amc", "ana/a.asf", "ana/a.avi", "ana/.old.bvh", "ana/.DS_Store", "people.xlsx")
    (tmp_path / "ben").mkdir()
    with collecting_notes() as notes:
        assert listed(tmp_path, "motion") == [("ana/a.amc", "ana")]
    names = "ana/.old.bvh, ana/a.avi, ben, people.xlsx"
    assert notes == [f"{tmp_path}: passed over 4 items with no motion recording: {names}"]


@pytest.mark.parametrize(
    ("kind", "good", "unread", "cause"),
    [
        ("motion", "ana/a.bvh", "ana/b.fbx", "export it as BVH"),
        ("motion", "ana/a.bvh", "ana/more.zip", "unpack it"),
        ("motion", "ana/a.bvh", "ben/walk.xlsx", "a spreadsheet"),
        ("motion", "ana/a.bvh", "ben/walk.mp4", "no motion recording"),
        ("face", "ana/a.jpg", "ana/b.CR2", "export it as JPEG"),
        ("gei", "ana/a.jpg", "ana/b.mov", "no gei recording"),
        ("face", "ana/a.jpg", "ana/.b.jpg.icloud", "download it"),
        ("silhouette", "ana/a.mp4", "ana/b.npz", "save each recording as .npy"),
    ],
)
def test_what_looks_like_a_recording_and_is_not_read_is_a_failure(tmp_path, kind, good, unread, cause):
    touch(tmp_path, good, unread)
    (failed,) = (r for r in find_recordings(tmp_path, get_kind(kind)) if isinstance(r, UnreadableRecording))
    assert (failed.path, cause in failed.cause) == (tmp_path / unread, True)


@pytest.mark.parametrize(
    "content",
    [
        "time,a_x,a_y,a_z\n0,1,2,3\n".encode("utf-16"),
        b"time,aX,aY,aZ,bX,bY,bZ,cX,cY,cZ\n" + b"0,1,2,3,4,5,6,7,8,9\n" * 40,
        b"0.5;1;2;3;4;5;6;7;8;9\n" * 40,
    ],
)
def test_a_table_that_looks_like_motion_is_never_passed_over(tmp_path, content):
    (tmp_path / "walk.csv").write_bytes(content)
    (record,) = idspace.inspect(tmp_path, kind="motion")
    assert record["error"]


def test_a_link_to_nowhere_is_a_failure(tmp_path):
    (tmp_path / "a.bvh").symlink_to("gone.bvh")
    (tmp_path / "ben").symlink_to("gone")
    assert [record["error"] for record in idspace.inspect(tmp_path, kind="motion")] == [
        "this link leads nowhere"
    ] * 2


@pytest.mark.parametrize(("name", "cause"), [("walks.zip", "an archive"), ("list.xlsx", "a spreadsheet")])
def test_a_format_that_is_not_read_gets_its_true_cause(run, gallery, tmp_path, name, cause):
    touch(tmp_path, name)
    for words in (["inspect"], ["identify", gallery.path]):
        done = run(*words, tmp_path / name)
        assert (done.status, f"{name}: this is {cause}" in done.err) == (2, True)


def test_verify_does_not_say_yes_to_a_folder_with_an_unread_photo(run, tmp_path):
    (folder := tmp_path / "ana").mkdir()
    Image.fromarray((255 * lfw_subset()[0]).astype("uint8")).save(folder / "1.png")
    run("enroll", tmp_path / "g.db", folder, "--person", "ana", "--kind", "face")
    assert run("verify", tmp_path / "g.db", "ana", folder).status == 0
    touch(folder, "other.dng")
    assert run("verify", tmp_path / "g.db", "ana", folder).status == 1


def test_an_unforeseen_fault_in_one_file_does_not_end_the_command(walks, tmp_path, monkeypatch):
    folder, observe = shutil.copytree(walks.enrolled / "ana", tmp_path / "ana"), MotionKind.observe
    monkeypatch.setattr(
        MotionKind, "observe", lambda *given: 1 / 0 if "1.bvh" in given[1].name else observe(*given)
    )
    errors = [record["error"] for record in idspace.inspect(folder)]
    assert errors == [None, "it cannot be read: ZeroDivisionError: division by zero", None]
