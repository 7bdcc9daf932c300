"""The page, in Chromium, whose camera shows a generated picture."""

import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tests.inference.standins import BLUE, GREEN, RED, scene

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")
PHOTO = Image.fromarray(scene((40, 30, 80, RED), (200, 150, 50, GREEN)))
DROP = """async content => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(content)], "<img src=x>.png"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    film = tmp_path_factory.mktemp("camera") / "film.mjpeg"
    Image.fromarray(scene((100, 60, 120, BLUE))).save(film, "JPEG")
    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=camera)


@pytest.fixture
def page(address, browser):
    """As narrow as a phone. It may load nothing from elsewhere, and throw no error."""
    with browser.new_context(viewport={"width": 390, "height": 800}) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url.removeprefix("blob:")))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(f"http://{address}/", wait_until="networkidle")
        yield page
    assert not errors and all(url.startswith(f"http://{address}/") for url in requests)


def test_photos_by_keyboard(page, tmp_path):
    exif = Image.Exif()
    exif[Image.ExifTags.Base.Orientation] = 6
    PHOTO.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.jpg", exif=exif)
    (tmp_path / "broken.jpg").write_text("no picture")
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
    chooser.value.set_files([tmp_path / "broken.jpg", tmp_path / "turned.jpg"])
    expect(page.locator("h3")).to_have_text(["Face 0: red", "Face 1: green"])
    expect(page.locator("article").first).to_contain_text("broken.jpg is not a whole picture")
    expect(page.get_by_role("row", name="red").first).to_contain_text("99%")
    expect(page.locator(".doubt").first).to_contain_text("blurred")  # a plain patch has no detail

    picture, box = page.locator("img").bounding_box(), page.locator(".boxes > div").first.bounding_box()
    place = [box["x"] - picture["x"], box["y"] - picture["y"], box["width"], picture["height"]]
    assert [value * 320 / picture["width"] for value in place] == pytest.approx([40, 30, 80, 240], abs=3)
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    for key in ("Tab", "Tab", "Space"):
        page.keyboard.press(key)
    expect(page.locator("article")).to_have_count(0)


def test_a_dropped_files_name_stays_text(page, tmp_path):
    PHOTO.save(tmp_path / "a.png")
    page.evaluate(DROP, list((tmp_path / "a.png").read_bytes()))
    expect(page.get_by_role("status")).to_have_text("<img src=x>.png: 2 faces.")
    expect(page.locator("h2")).to_have_text("<img src=x>.png")


def test_no_label_covers_the_notice_for_a_picture_that_cannot_be_shown(page, tmp_path):
    PHOTO.save(tmp_path / "a.tiff")
    page.locator("#files").set_input_files(tmp_path / "a.tiff")
    expect(page.locator("h3")).to_have_count(2)
    expect(page.locator(".picture")).to_contain_text("cannot show")
    expect(page.locator(".stage")).not_to_contain_text("cannot show")


def test_the_camera(page):
    page.context.grant_permissions([])
    page.get_by_role("button", name="Turn on the camera").click()
    expect(page.get_by_role("status")).to_contain_text("camera")
    page.context.grant_permissions(["camera"])
    page.keyboard.press("Enter")
    expect(page.locator("h3")).to_have_text("Face 0: blue")
    stream = page.evaluate_handle("document.querySelector('video').srcObject")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Turn on the camera")).to_be_focused()
    expect(page.locator("article")).to_have_count(0)
    assert not stream.evaluate("stream => stream.active")
