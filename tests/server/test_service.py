"""The service, over real connections on the loopback address."""

import io
import json
import re
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection

from PIL import Image

from fer.server import limits
from tests.commands import ROOT, assert_refused, fer
from tests.inference.standins import GREEN, RED, scene, write_video

FORM = {"Content-Type": "multipart/form-data; boundary=edge"}


def png(image):
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


PHOTO = png(Image.fromarray(scene((40, 30, 80, RED), (200, 150, 50, GREEN))))


def call(address, body=None, headers=None, path="/predict"):
    with closing(HTTPConnection(address, timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        return response.status, json.load(response)


def form(*files, disposition='name="any"; filename="мой снимок.png"'):
    head = f"--edge\r\nContent-Disposition: form-data; {disposition}\r\n\r\n".encode()
    return b"".join(head + file + b"\r\n" for file in files) + b"--edge--\r\n"


def start_upload(address, length=1000):
    """Return once the service has begun to read the body, which is never sent, or has refused it."""
    connection = socket.create_connection(address.split(":"), timeout=60)
    head = f"POST /predict HTTP/1.1\r\nHost: {address}\r\nContent-Length: {length}\r\nExpect: 100-continue"
    connection.sendall(f"{head}\r\n\r\n".encode())
    return connection, int(connection.recv(12).split()[1])


def test_its_answers_are_the_rows_of_fer_predict(address, model, tmp_path):
    (tmp_path / "a.png").write_bytes(PHOTO)
    assert fer("predict", tmp_path / "a.png", "--model", model, "--output", tmp_path / "a.jsonl").status == 0
    rows = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert [row["expression"] for row in rows] == ["red", "green"]
    with ThreadPoolExecutor(8) as callers:
        answers = list(callers.map(lambda _: call(address, PHOTO), range(16)))
    faces = [row | {"source": "picture"} for row in rows]
    assert answers == [(200, {"width": 320, "height": 240, "faces": faces})] * 16
    named = [row | {"source": "мой снимок.png"} for row in rows]
    assert call(address, form(PHOTO), FORM)[1]["faces"] == named
    assert call(address, png(Image.fromarray(scene())))[1]["faces"] == []


def test_its_description_names_what_it_sends(address):
    paths = call(address, path="/openapi.json")[1]["paths"]
    for path, body in (("/predict", PHOTO), ("/health", None), ("/model", None)):
        (operation,) = paths[path].values()
        described = operation["responses"]["200"]["content"]["application/json"]["schema"]["properties"]
        status, answer = call(address, body, path=path)
        assert status == 200 and list(answer) == list(described)
        if body:
            assert list(answer["faces"][0]) == described["faces"]["items"]["required"]


def test_bad_input_is_refused_with_its_cause(address, tmp_path):
    (tmp_path / "a.png").write_bytes(PHOTO)
    for body, headers, status, cause in [
        (b"", {}, 400, "no picture"),
        (PHOTO[:200], {}, 400, "not a whole picture"),
        (str(tmp_path / "a.png").encode(), {}, 400, "format is unknown"),
        (f"http://{address}/page/icon.svg".encode(), {}, 400, "format is unknown"),
        (form(str(tmp_path / "a.png").encode(), disposition='name="path"'), FORM, 400, "Paths and URLs"),
        (form(PHOTO, PHOTO), FORM, 400, "one picture"),
        (form(PHOTO)[:-100], FORM, 400, "cut short"),
        (b"no form --", FORM, 400, "one picture"),
        (png(Image.new("1", (9000, 9000))), {}, 413, "65 megapixels"),
        (iter([bytes(10**6)] * 26), {}, 413, "25 MB"),
    ]:
        got, answer = call(address, body, headers)
        assert got == status and cause in answer["error"]
    connection, status = start_upload(address, 10**9)
    connection.close()
    assert status == 413
    assert call(address, PHOTO)[0] == 200


def test_a_caller_that_sends_everything_first_still_hears_the_refusal(address):
    for headers, status in (({}, 413), ({"Origin": "null"}, 403)):
        assert call(address, bytes(40 * 10**6), {"Connection": "close"} | headers)[0] == status


def test_pages_animations_and_videos_are_sent_to_fer_predict(address, tmp_path):
    first, second = (Image.new("RGB", (30, 30), colour) for colour in (RED, GREEN))
    for name in ("a.tiff", "a.gif", "a.png"):
        first.save(tmp_path / name, save_all=True, append_images=[second])
    write_video(tmp_path / "a.mp4", [scene()] * 3)
    for path in tmp_path.glob("a.*"):
        status, answer = call(address, path.read_bytes())
        assert status == 400 and "fer predict" in answer["error"]


def test_a_large_upload_never_touches_the_disk(address, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert call(address, form(PHOTO + bytes(3 * 10**6)), FORM)[0] == 200


def test_other_sites_and_names_are_refused(address):
    ours = [{"Host": host} for host in ("localhost:1", "[::1]:8000", "LAB.example")]
    ours += [{"Origin": f"http://{address}"}, {"Host": "lab.example", "Origin": "https://lab.example"}]
    others = [{"Host": host} for host in ("other.example", "127.0.0.1.other.example", "[", "")]
    others += [{"Origin": origin} for origin in ("https://other.example", "null", "http://127.0.0.1:1")]
    others += [{"Sec-Fetch-Site": "cross-site"}]
    assert [call(address, PHOTO, headers)[0] for headers in ours] == [200] * len(ours)
    assert [call(address, PHOTO, headers)[0] for headers in others] == [403] * len(others)
    assert call(address, path="/page/%2e%2e/app.py")[0] == 404


def test_too_many_callers_are_told_to_come_back(address):
    with ExitStack() as waiting:
        for _ in range(limits.MOST_CALLERS):
            connection, status = start_upload(address)
            waiting.enter_context(connection)
            assert status == 100
        assert call(address, PHOTO)[0] == 503
        assert call(address, path="/health")[0] == 200
    assert any(call(address, PHOTO)[0] == 200 for _ in range(100))


def test_a_stalled_caller_loses_its_place(address, monkeypatch):
    monkeypatch.setattr(limits, "UPLOAD_SECONDS", 0.05)
    assert call(address, PHOTO, {"Content-Length": len(PHOTO) + 1})[0] == 408


def test_the_command_serves_on_loopback_without_torch_and_stops_cleanly(model):
    script = "import sys, fer.cli; sys.modules['torch'] = None; fer.cli.main()"
    options = ["serve", "--no-detect", "--model", model, "--port"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script, *options, "0"], cwd=ROOT, **pipes) as process:
        try:
            address, port = re.search(r"http://(127\.0\.0\.1:(\d+))/", process.stdout.readline()).groups()
            assert (
                call(address, png(Image.new("RGB", (30, 30), GREEN)))[1]["faces"][0]["expression"] == "green"
            )
            if sys.platform != "win32":
                assert_refused(fer(*options, port), f"port {port}", "another --port")
        finally:
            process.terminate()
        assert process.stderr.read() == ""
