"""A widget whose kernel was shut down, as an idle one is on Binder, says what to do."""

CELL = "w = ol.explore(ol.ca(ol.datasets.dune()[0])); w"
SHUT_DOWN_ON_SERVER = """async () => {
  const {serviceManager, shell} = jupyterapp;
  const {baseUrl, token} = serviceManager.serverSettings;
  const url = `${baseUrl}api/kernels/${shell.currentWidget.sessionContext.session.kernel.id}`;
  return (await fetch(url, {method: "DELETE", headers: {Authorization: `token ${token}`}})).status;
}"""


def test_widget_shows_a_notice_and_works_after_the_cells_are_run_again(lab):
    notebook = lab.open(CELL)
    widget, page = notebook.get_widget(), notebook.page
    get_notice = "widget => getComputedStyle(widget, '::before').content"
    assert widget.evaluate(get_notice) == "none"

    assert page.evaluate(SHUT_DOWN_ON_SERVER) == 204
    page.locator(".ol-widget.jupyter-widgets-disconnected").wait_for()
    assert "kernel has stopped" in widget.evaluate(get_notice)

    page.locator(".jp-CodeCell .cm-content", has_text="ol.explore").click()
    page.get_by_role("menuitem", name="Kernel", exact=True).click()
    page.get_by_role("menuitem", name="Restart Kernel and Run up to Selected Cell").click()
    page.locator(".ol-widget:not(.jupyter-widgets-disconnected)").wait_for()
    notebook.get_widget()
    page.mouse.click(*notebook.get_drawn_points("w.map")["17"])
    notebook.wait_until("w.selected == ['17']")
