"""Getting the detector, from a local stand-in for Hugging Face."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.commands import python

REVISION = "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310"
FILE = "face_detection_yunet_2023mar.onnx"
ADDRESS = f"/opencv/face_detection_yunet/resolve/{REVISION}/{FILE}"
WEIGHTS = b"weights"
LOAD = f"""from fer.imaging import yunet
yunet.SHA256 = {hashlib.sha256(WEIGHTS).hexdigest()!r}
print(yunet.load_weights())"""


@pytest.fixture
def hub(tmp_path):
    """Yield the files that it serves, and a function that loads the weights in a new process."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            content = files.get(self.path, b"")
            self.send_response(200 if content else 404)
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(files.get(self.path, b""))

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        environment = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": tmp_path / "hub"}
        environment |= {"FER_DATA_DIR": tmp_path, "PATH": os.environ["PATH"]}
        yield files, lambda: python("-c", LOAD, env=environment)
        server.shutdown()


def test_it_is_downloaded_once(hub):
    files, load = hub
    files[ADDRESS] = WEIGHTS
    assert load().out.strip() == repr(WEIGHTS)
    files.clear()
    assert load().out.strip() == repr(WEIGHTS)


def test_a_wrong_download_is_refused(hub):
    files, load = hub
    files[ADDRESS] = b"something else"
    assert "does not match YuNet's checksum" in load().err


def test_a_failed_download_says_where_to_put_the_file(hub, tmp_path):
    _, load = hub
    own = tmp_path / "weights" / FILE
    assert f"on Hugging Face as {own}" in load().err
    own.parent.mkdir()
    own.write_bytes(WEIGHTS)
    assert load().out.strip() == repr(WEIGHTS)
