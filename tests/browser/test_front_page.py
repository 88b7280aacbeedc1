"""The two views on the manual's front page, opened from disk with no kernel and no network."""

import numpy as np
import pytest

from docs._extensions.live_views import create_nmds_widget, create_rotation_widget
from tests.browser.cloud import CloudPage
from tests.browser.jupyter import TIMEOUT_SECONDS
from tests.manual import build_pages, read_page

RECORD_PAINTS = "canvas => canvas.addEventListener('painted', ({detail}) => { window.painted = detail; })"
SUM_PIXELS = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
  .reduce((sum, value) => sum + value)"""


@pytest.fixture(scope="module")
def front_page_url(tmp_path_factory):
    directory = tmp_path_factory.mktemp("manual")
    process = build_pages(directory, {"index.md": read_page("index.md")})  # its links are unresolved
    assert (directory / "site/index.html").exists(), process.stderr
    return (directory / "site/index.html").as_uri()


@pytest.fixture
def page(server, front_page_url):
    with server.browser.new_context(offline=True, viewport={"width": 1280, "height": 720}) as context:
        page, errors, urls = context.new_page(), [], []
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("request", lambda request: urls.append(request.url))
        page.goto(front_page_url)
        page.get_by_role("button", name="Play").wait_for()
        yield page
    assert errors == []
    assert [url for url in urls if not url.startswith(("file:", "data:"))] == []


def drag(page, start, offset):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*np.add(start, offset), steps=4)
    page.mouse.up()


def test_visitor_orbits_and_aims_the_axis(page):
    widget, cloud = create_rotation_widget(), CloudPage(page, page.locator("#axis-rotation-view"))
    cloud.canvas.scroll_into_view_if_needed()
    initial_text = f"{widget.captured['axis 1']:.1%}"
    assert cloud.read_text(".meter .figure") == initial_text

    sites = cloud.locate_sites()
    drag(page, cloud.convert_to_page([30, 60]), (90, 10))
    assert np.abs(cloud.locate_sites() - sites).max() > 20
    assert cloud.read_text(".meter .figure") == initial_text

    drag(page, cloud.locate_handle(), (0, 70))
    assert cloud.read_text(".meter .figure") != initial_text
    cloud.click_button("Glide to the best")
    widget.glide()
    assert cloud.read_text(".meter .figure") == f"{widget.captured['axis 1']:.1%}"


def test_visitor_plays_pauses_and_scrubs_the_real_run(page):
    stresses = [frame.stress for frame in create_nmds_widget().history.frames]
    player = page.locator("#nmds-view")
    player.locator("canvas").evaluate(RECORD_PAINTS)
    assert player.get_by_role("button").all_inner_texts() == ["Play", "‹ Step", "Step ›"]  # noqa: RUF001

    player.get_by_label("Speed").select_option("1")
    player.get_by_role("button", name="Play").click()
    page.wait_for_function("window.painted?.frame > 0")
    player.get_by_role("button", name="Pause").click()
    player.get_by_role("button", name="Play").wait_for()

    player.get_by_label("Iteration").click()  # the middle of the slider
    frame = int(player.get_by_label("Iteration").input_value())
    assert frame == pytest.approx(len(stresses) / 2, abs=2)
    page.wait_for_function(f"painted.frame === {frame}")
    assert page.evaluate("painted.stress") == pytest.approx(stresses[frame])

    player.get_by_label("Speed").select_option("60")
    player.get_by_role("button", name="Play").click()
    player.get_by_role("button", name="Replay").wait_for()
    assert page.evaluate("painted.stress") == pytest.approx(stresses[-1])


def test_views_repaint_in_the_dark_theme(page):
    CloudPage(page, page.locator("#axis-rotation-view"))
    canvas = page.locator("#nmds-view canvas")
    light_sum = canvas.evaluate(SUM_PIXELS)
    page.locator(".theme-toggle:visible").click()  # from the system's light scheme to dark
    page.wait_for_function(f"canvas => ({SUM_PIXELS})(canvas) > {light_sum}", arg=canvas.element_handle())
    assert page.locator("body").get_attribute("data-theme") == "dark"


def test_views_fit_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.locator(".ol-rotation.narrow").wait_for()
    page.locator(".ol-player.ol-narrow").wait_for()
    parts = page.locator(".live-view :is(canvas, button, input, select, table):visible")
    boxes = parts.evaluate_all("parts => parts.map((part) => part.getBoundingClientRect().toJSON())")
    assert len(boxes) > 15
    assert [box for box in boxes if box["left"] < 0 or box["right"] > 360] == []
