import json
import os
import shutil
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import PEOPLE, write_walks
from hypothesis import HealthCheck, settings

from idspace import Gallery
from idspace.cli import main
from idspace.networks import FOLDER_VARIABLE, NETWORKS, folder

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for the test workers, which share the cores
SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def _own_networks(tmp_path_factory):
    """Tests use the built-in path, whatever is installed. Yields the folder of the user's networks."""
    own = folder()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(FOLDER_VARIABLE, str(tmp_path_factory.mktemp("no-networks")))
        yield own


@pytest.fixture
def with_networks(_own_networks, monkeypatch):
    """The networks are in place. No test downloads them, so it skips unless they were there."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(_own_networks))
    if any(network.state() != "in place" for network in NETWORKS.values()):
        pytest.skip("the networks are not in place")


@pytest.fixture(params=["built-in", "networks"])
def either_path(request):
    if request.param == "networks":
        request.getfixturevalue("with_networks")


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A function that unpacks one of the real data sets, which are not part of the project."""
    root = tmp_path_factory.mktemp("shared")

    def unpack(name, only=""):
        """Of the recordings, `only` those whose names hold that text."""
        if not (archive := next(SHARED.glob(f"{name}.tar.*"), None)):
            pytest.skip(f"the real data set {name} is not beside the project")
        if not (root / name).exists():
            with tarfile.open(archive) as files:
                wanted = (each for each in files if only in each.name or each.name.endswith(".csv"))
                files.extractall(root, wanted, filter="data")
        return root / name

    return unpack


@pytest.fixture(scope="session")
def walks(tmp_path_factory):
    """Simulated BVH walks: `enrolled` and `new` of PEOPLE, and `strangers`."""
    root = tmp_path_factory.mktemp("walks")
    return SimpleNamespace(
        enrolled=write_walks(root / "enrolled", PEOPLE, range(3)),
        new=write_walks(root / "new", PEOPLE, [7]),
        strangers=write_walks(root / "strangers", {f"s{n}": n for n in range(100, 112)}, [0]),
    )


@pytest.fixture(scope="session")
def _enrolled(walks, tmp_path_factory):
    path = tmp_path_factory.mktemp("gallery") / "gallery.db"
    Gallery(path).enroll(walks.enrolled)
    return path


@pytest.fixture
def gallery(_enrolled, tmp_path):
    """A gallery of `walks.enrolled` that a test may change."""
    return Gallery(shutil.copy(_enrolled, tmp_path))


@pytest.fixture
def run(capsys):
    """Run a command line in this process."""

    def command(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        records = [json.loads(line) for line in out.splitlines()] if "--json" in words else None
        return SimpleNamespace(status=status, out=out, err=err, records=records)

    return command
