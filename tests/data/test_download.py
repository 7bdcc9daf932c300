"""The real clients, against a local server that answers as Kaggle's API does."""

import hashlib
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from kagglesdk import kaggle_env

from fer.data import download
from tests.commands import assert_refused, fer

FACES, VOTES = b"emotion,pixels,Usage\n", b"Usage,Image name\n"


class StandIn(BaseHTTPRequestHandler):
    faces = FACES

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.faces is None or (asked["ownerSlug"], asked["datasetSlug"]) != ("deadskull7", "fer2013"):
            self.send_error(404)
        elif self.path.endswith("GetDataset"):
            self.answer(json.dumps({"currentVersionNumber": 1}).encode(), "application/json")
        else:
            with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
                archive.writestr("fer2013.csv", self.faces)
            self.answer(content.getvalue(), "application/zip")

    def do_GET(self):
        self.answer(VOTES, "text/plain")

    def answer(self, body, kind):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def stand_in(monkeypatch, tmp_path):
    server = HTTPServer(("127.0.0.1", 0), StandIn)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    monkeypatch.setitem(kaggle_env._env_to_endpoint, kaggle_env.KaggleEnv.PROD, address)
    monkeypatch.setattr(download, "VOTES_URL", address)
    faces = download.FACES._replace(md5=hashlib.md5(FACES).hexdigest())
    votes = download.VOTES._replace(md5=hashlib.md5(VOTES).hexdigest())
    monkeypatch.setitem(download.DOWNLOADS, "fer2013", [faces])
    monkeypatch.setitem(download.DOWNLOADS, "ferplus", [faces, votes])
    monkeypatch.setenv("FER_DATA_DIR", str(tmp_path))
    yield
    server.shutdown()
    server.server_close()


def test_fetches_into_the_data_folder_once(tmp_path, monkeypatch):
    assert fer("download", "fer2013").status == 0
    monkeypatch.setattr(StandIn, "faces", None)
    assert fer("download", "ferplus").status == 0
    fetched = {path.name: path.read_bytes() for path in (tmp_path / "fer2013").iterdir()}
    assert fetched == {"fer2013.csv": FACES, "fer2013new.csv": VOTES}


@pytest.mark.parametrize(("served", "cause"), [(b"other", "checksum"), (None, "download failed")])
def test_a_bad_download_leaves_nothing(tmp_path, monkeypatch, served, cause):
    monkeypatch.setattr(StandIn, "faces", served)
    assert_refused(fer("download", "fer2013"), cause, "save the file from")
    assert not list((tmp_path / "fer2013").iterdir())


def test_a_users_own_file_is_not_overwritten(tmp_path):
    (tmp_path / "fer2013").mkdir()
    (own := tmp_path / "fer2013/fer2013.csv").write_text("mine")
    assert_refused(fer("download", "fer2013"), own)
    assert own.read_text() == "mine"
