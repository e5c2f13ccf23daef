"""Getting the networks from a server of the test's own, and galleries that remember using them."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import strangers_faces
from PIL import Image
from skimage import data

import idspace
from idspace import networks
from idspace.evaluation import evaluate
from idspace.work import listener

CONTENT = bytes(range(256)) * 1_000
PHOTO = Image.fromarray(data.astronaut()).crop((80, 0, 380, 260))


class Publisher(BaseHTTPRequestHandler):
    """The first folder of the address says how it behaves."""

    def do_GET(self):
        behaviour = self.path.split("/")[1]
        self.send_response(404 if behaviour == "gone" else 200)
        body = {"wrong": CONTENT[::-1], "endless": 3 * CONTENT}.get(behaviour, CONTENT)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:1_000] if behaviour in ("cut", "gone") else body)

    def log_message(self, *_):
        """The test prints nothing."""


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """A function that makes the one known network a file on loopback, and returns the folder for it."""
    monkeypatch.setenv("IDSPACE_NETWORKS", str(tmp_path / "networks"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in list(networks.NETWORKS):
        monkeypatch.delitem(networks.NETWORKS, name)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Publisher)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def serve(behaviour):
        port = closed.getsockname()[1] if behaviour == "offline" else server.server_port
        site, digest = f"http://127.0.0.1:{port}/{behaviour}/", hashlib.sha256(CONTENT).hexdigest()
        network = networks.Network("toy.onnx", "is a test", "nobody", site, len(CONTENT), digest)
        monkeypatch.setitem(networks.NETWORKS, "toy", network)
        return tmp_path / "networks"

    with socket.socket() as closed:  # bound but not listening, so that connections are refused
        closed.bind(("127.0.0.1", 0))
        yield serve
    server.shutdown()
    server.server_close()


def test_get_downloads_what_is_missing_or_damaged_with_progress(publish, run):
    folder = publish("fine")
    assert "missing" in run("networks").out and not folder.exists()
    progress = []
    token = listener.set(lambda label, done, total: progress.append(done / total))
    assert networks.get() == [folder / "toy.onnx"]
    listener.reset(token)
    assert (folder / "toy.onnx").read_bytes() == CONTENT and 0 < progress[0] < progress[-1] == 1
    assert networks.get() == []

    (folder / "toy.onnx").write_bytes(b"half")
    assert "damaged" in run("networks").out
    assert "in place" in run("networks", "get").out


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [
        ("cut", "broke off"),
        ("wrong", "SHA-256"),
        ("endless", "SHA-256"),
        ("gone", "404"),
        ("offline", "no connection"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_put_where(publish, run, behaviour, cause):
    folder = publish(behaviour)
    done = run("networks", "get")
    assert (done.status, cause in done.err, list(folder.iterdir())) == (2, True, [])
    assert f"/{behaviour}/toy.onnx as {folder / 'toy.onnx'}" in done.err


def test_without_them_one_line_says_how_to_get_them(tmp_path, run):
    PHOTO.save(photo := tmp_path / "a.png")
    first = run("enroll", tmp_path / "g.db", photo, "--person", "ana", "--kind", "face")
    assert first.err.count("idspace networks get") == 1
    assert "networks" not in run("enroll", tmp_path / "g.db", photo, "--person", "ana").err


def test_a_gallery_never_switches_in_silence(with_networks, tmp_path, monkeypatch):
    people = {"astronaut": PHOTO, **strangers_faces()}
    new, old = idspace.Gallery(tmp_path / "new.db"), idspace.Gallery(tmp_path / "old.db")
    new.enroll(people, kind="face")
    idspace.pretrain(tmp_path / "model", people, kind="face")
    assert new.settings()["networks"] == "yes"

    with monkeypatch.context() as without:
        without.setenv("IDSPACE_NETWORKS", str(tmp_path / "empty"))
        old.enroll(people, kind="face")
        before = old.identify(PHOTO.rotate(5))
        for call in (lambda: new.identify(PHOTO), lambda: evaluate(people, pretrained=tmp_path / "model")):
            with pytest.raises(idspace.IdspaceError, match="idspace networks get"):
                call()
        new.remove("other0")  # erasure and training need only what is stored
        new.train("klda")

    assert old.identify(PHOTO.rotate(5)) == before and "networks" not in old.settings()
    with pytest.raises(idspace.IdspaceError, match="networks=false"):
        old.enroll(PHOTO, person="astronaut", pretrained=tmp_path / "model")
    assert new.identify(PHOTO.rotate(5))[0].person == "astronaut"
