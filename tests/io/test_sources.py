import pytest
from PIL import Image

from idspace import InputError
from idspace.io.sources import find_recordings, frames_in, infer_kind

MANIFEST = "path,person,session\nw/a.bvh,007,1\nw/b.bvh,NA,\nw/c.bvh,-1,2\nw/d.bvh,Zoë,2\n"


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("x")


def listed(root, kind, person=None):
    return [(str(r.path.relative_to(root)), r.person) for r in find_recordings([root], kind, person)]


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
    found = find_recordings([tmp_path / "list.csv"], "motion")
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
        (MANIFEST.encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_unclear_manifest_is_refused(tmp_path, data, cause):
    (tmp_path / "list.csv").write_bytes(data)
    with pytest.raises(InputError, match=f"list.csv: .*{cause}"):
        find_recordings([tmp_path / "list.csv"], "motion")


def test_the_first_folder_level_names_the_person(tmp_path):
    touch(tmp_path, "ana/day 1/a.BVH", "ana/notes.csv", "ana/._a.bvh", "ben/b.amc", "ben/b.asf", "loose.trc")
    (tmp_path / "ana" / "loop").symlink_to(tmp_path)
    assert listed(tmp_path, "motion") == [
        ("ana/day 1/a.BVH", "ana"),
        ("ben/b.amc", "ben"),
        ("loose.trc", None),
    ]
    assert {person for _, person in listed(tmp_path, "motion", "cyd")} == {"cyd"}
    assert infer_kind([tmp_path]) == "motion"


def test_a_data_set_of_person_condition_and_view_is_read_as_it_is(tmp_path):
    touch(
        tmp_path,
        "001/nm-01/090/10.png",
        "001/nm-01/090/2.png",
        "002/bg-01/000/1.png",
        "002/walk.mp4",
        "002/cover.png",
    )
    assert listed(tmp_path, "silhouette") == [
        ("001/nm-01/090", "001"),
        ("002/bg-01/000", "002"),
        ("002/walk.mp4", "002"),
    ]
    assert [path.name for path in frames_in(tmp_path / "001/nm-01/090")] == ["2.png", "10.png"]


def test_photos_are_known_by_content_and_leave_the_kind_open(tmp_path):
    touch(tmp_path, "ana/Thumbs.db", "ana/.DS_Store", "ana/README")
    Image.new("L", (9, 9)).save(tmp_path / "ana" / "scan", "PNG")
    assert listed(tmp_path, "face") == [("ana/scan", "ana")]
    with pytest.raises(InputError, match="--kind"):
        infer_kind([tmp_path])
