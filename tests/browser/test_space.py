def test_swapping_sites_and_permuting_a_mantel_test(lab):
    notebook = lab.open("w = ol.widgets.MantelExplorer(); w")
    widget, page = notebook.get_widget(), notebook.page
    widget.get_by_text("False positives:").wait_for()
    assert widget.bounding_box()["height"] <= 590
    sites = notebook.get_drawn_points("w.maps[0]")
    page.mouse.click(*sites["8"])
    notebook.wait_until("w.selected == ['8']")
    page.mouse.click(*sites["53"])
    notebook.wait_until("w.selected == ['8', '53']")
    widget.get_by_role("button", name="Swap sites").click()
    widget.get_by_text("The rows and columns of d1 moved together").wait_for()
    widget.get_by_role("button", name="All permutations").click()
    widget.get_by_text(f"Mantel: p = {notebook.evaluate('float(w.result.table.p.iloc[0])'):.3f}").wait_for()
    widget.get_by_label("Sites").select_option("transect")
    notebook.wait_until("w.sampling == 'transect' and w.shuffled == 999 and not w.error")
    assert not notebook.errors


def test_choosing_an_eigenvector_and_dragging_a_site(lab):
    notebook = lab.open(
        "w = ol.explore(ol.dbmem(ol.datasets.doubs_coordinates()), ol.datasets.doubs()[1]); w"
    )
    widget, page = notebook.get_widget(), notebook.page
    assert widget.bounding_box()["height"] <= 590
    page.mouse.click(*notebook.locate("w.spectrum", "[3, 0.1]"))
    widget.get_by_text("MEM3 at a site").wait_for()
    widget.get_by_label("Fit").select_option("oxy")
    widget.get_by_text("oxy, observed").wait_for()
    x, y = notebook.get_drawn_points("w.map")["30"]
    notebook.drag((x, y), (x + 10, y + 70))
    notebook.wait_until("list(w.moved_sites) == ['30'] and not w.error")
    widget.get_by_role("button", name="Reset sites").click()
    notebook.wait_until("not w.moved_sites")
    assert not notebook.errors


def test_clicking_a_class_of_the_correlogram(lab):
    notebook = lab.open(
        "fish, env = ol.datasets.doubs()",
        "w = ol.explore(ol.mantel_correlogram(ol.distance(fish, 'euclidean'), env['dfs'])); w",
    )
    widget = notebook.get_widget()
    notebook.page.mouse.click(*notebook.get_drawn_points("w.classes", "classes")["3"])
    widget.get_by_text("Class 3: 67 pairs").wait_for()
    widget.get_by_text("at some sites: 4.").wait_for()
    assert notebook.evaluate("float(w.classes.scene.layers[0].xy[0, 1] - w.result.table['r'][3])") == 0


def test_naming_a_region_and_omitting_a_set_of_four(lab):
    notebook = lab.open(
        "w = ol.explore(ol.varpart(*ol.datasets.dune(), ['A1', 'Moisture', 'Use', 'Management'])); w"
    )
    widget = notebook.get_widget()
    assert widget.bounding_box()["height"] <= 590
    notebook.page.mouse.move(*notebook.get_drawn_points("w.diagram", "regions")["Moisture and Management"])
    widget.get_by_text("Moisture and Management: 8.8%").wait_for()
    widget.get_by_role("checkbox").first.click()
    widget.get_by_text("between Moisture, Use and Management").wait_for()
