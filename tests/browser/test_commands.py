"""The servers that the ``ordilab`` command starts, and the grading of a notebook worked with the mouse."""

import json
import re
import shutil
import sys
import time
import urllib.error
import urllib.request

import pytest

from ordilab.course.exhibits import EXHIBITS
from ordilab.course.grading import grade_notebooks
from tests.browser.jupyter import TIMEOUT_SECONDS, run_server


def build_command(*arguments):
    return lambda port: [sys.executable, "-m", "ordilab", *arguments, "--no-browser", f"--port={port}"]


def fetch_url(url):
    return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return value


def read_token(directory):
    return wait_until(lambda: re.search(r"token=(\w+)", (directory / "server.log").read_text()))[1]


def test_ordilab_opens_the_first_lab_with_a_token_and_no_news_prompt(server, tmp_path):
    with run_server(build_command("--allow-root"), tmp_path) as url, server.browser.new_page() as page:
        shutil.rmtree(tmp_path / ".config/lab")  # the tests' own settings also turn the prompt off
        with pytest.raises(urllib.error.HTTPError) as rejected:
            fetch_url(f"{url}/api/contents")
        assert rejected.value.code == 403
        assert (
            json.loads(next(tmp_path.glob(".runtime/jpserver-*.json")).read_text())["hostname"] == "127.0.0.1"
        )
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page.goto(f"{url}/?token={read_token(tmp_path)}")
        page.get_by_role("heading", name="Start here").wait_for()
        page.locator(".jp-RenderedImage img").first.wait_for(state="attached")
        page.get_by_text(re.compile(r"\| Idle")).wait_for()
        assert "Jupyter news" not in page.inner_text("body")
        page_config = json.loads(page.locator("#jupyter-config-data").text_content())
        assert "@jupyterlab/apputils-extension:announcements" in page_config["disabledExtensions"]
        assert not list(tmp_path.glob(".config/**/page_config.json"))  # the user's settings are untouched
        assert "curve_secretkey" in next(tmp_path.glob(".runtime/kernel-*.json")).read_text()


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_demo_fills_the_screen_with_every_exhibit(server, tmp_path, size):
    viewport = {"width": size[0], "height": size[1]}
    with (
        run_server(build_command("demo"), tmp_path) as url,
        server.browser.new_page(viewport=viewport) as page,
    ):
        errors = []
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page.goto(f"{url}/?token={read_token(tmp_path)}")
        for name, exhibit in EXHIBITS.items():
            page.locator(".ol-exhibits").get_by_role("button", name=name, exact=True).click()
            page.get_by_text(exhibit.question).wait_for()
            widget = page.locator(".ol-widget:not([data-seen])").first
            widget.locator("canvas, input[type=file]").first.wait_for(state="attached")
            page.wait_for_function(
                """(widget) => {
                  const box = widget.getBoundingClientRect();
                  return box.bottom <= innerHeight + 2 && box.width > 0.7 * innerWidth;
                }""",
                arg=widget.element_handle(),
            )
            page.locator(".ol-widget").evaluate_all("all => all.forEach(each => each.dataset.seen = 1)")
        assert "import" not in page.inner_text("body")
        assert not errors


def test_demo_requires_a_token_and_a_reload_ends_the_old_kernel(server, tmp_path):
    def list_kernels():
        return {path.name for path in tmp_path.rglob("kernel-*.json")}

    command = build_command("demo", f"--Voila.connection_dir_root={tmp_path}")
    with run_server(command, tmp_path) as url, server.browser.new_page() as page:
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page.goto(url)
        assert not page.locator(".ol-exhibits").count()
        assert not list_kernels()
        page.goto(f"{url}/?token={read_token(tmp_path)}")
        page.locator(".ol-widget canvas").first.wait_for()
        (old_kernel,) = list_kernels()
        assert "curve_secretkey" in next(tmp_path.rglob(old_kernel)).read_text()
        page.reload()
        page.locator(".ol-widget canvas").first.wait_for()
        wait_until(lambda: old_kernel not in list_kernels())
        assert len(list_kernels()) == 1


def test_answer_taken_from_a_widget_earns_its_mark(lab, tmp_path):
    notebook = lab.open(
        "species, env = ol.datasets.bryce()\nw = ol.explore(ol.cca(species, env, 'elev + slope + av'))\nw",
        "inside = species.index.isin(w.selected)\n"
        "contrast = (species[inside] > 0).mean() - (species[~inside] > 0).mean()\n"
        "ol.check('04-lowland', contrast.fillna(0).idxmax())",
    )
    notebook.get_widget().get_by_role("button", name="Box").click()
    notebook.wait_until("w.tool == 'box'")
    notebook.get_view("w.map")
    notebook.drag(
        *notebook.locate(
            "w.map", "[(2, w.map.frame.limits[1, 1] - 0.1), (4.2, w.map.frame.limits[0, 1] + 0.1)]"
        )
    )
    notebook.wait_until("len(w.selected) > 5")
    notebook.page.locator(".jp-CodeCell .cm-content", has_text="04-lowland").click()
    notebook.execute_command("notebook:run-cell")
    notebook.page.get_by_text("✓ Right.").wait_for()
    notebook.execute_command("docmanager:save")
    name = notebook.page.evaluate("jupyterapp.shell.currentWidget.context.path")
    saved = wait_until(lambda: "ordilab_answer" in (text := (lab.directory / name).read_text()) and text)
    (tmp_path / "honest.ipynb").write_text(saved)
    (tmp_path / "forged.ipynb").write_text(saved.replace(r"\"atrcan\"", r"\"arcpat\""))
    marks = {
        entry.name: bool(entry.verdicts["04-lowland"]) for entry in grade_notebooks(tmp_path, TIMEOUT_SECONDS)
    }
    assert marks == {"honest.ipynb": True, "forged.ipynb": False}
