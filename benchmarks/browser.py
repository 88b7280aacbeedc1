"""Time every widget in real JupyterLab: first paint, response to a control, zooming and playback.

Give widget names, "zoom", "playback" or "orbit" as arguments to time only those.
The baseline is a bare bqplot scatter of the same sites.
"""

import statistics
import sys
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1]))
import ordilab as ol
from tests.browser.cloud import CloudPage
from tests.browser.jupyter import start_jupyter_lab

REPEAT_COUNT = 3
ROUND_TRIP_MS = 100

IMPORTS = "import bqplot; from ordilab.widgets.core.tasks import use_threads"
SURVEYS = {
    "Bryce": "species, env = ol.datasets.bryce(); env = env.assign(a=env.elev, b=env.slope, c=env.av)",
    "2,000 sites": (
        "species, env = ol.datasets.simulate_gradients(2000, 170, (6, 4), noise=0.6, seed=7);"
        "env = env.set_axis([*'ab'], axis=1).assign(c=lambda table: table.a * table.b)"
    ),
}
BASELINE = """bqplot.Figure(marks=[bqplot.Scatter(
    x=fit[:, 0], y=fit[:, 1], scales={"x": bqplot.LinearScale(), "y": bqplot.LinearScale()})])"""
EXPLORE = "ol.explore(fit, env)"
TREE = "ol.fclust(*ol.datasets.meadow())"


class Case(NamedTuple):
    """``fit`` is computed before the timing, ``widget`` is timed, and ``setting`` alternates ``values``."""

    fit: str
    widget: str
    setting: str
    values: tuple


# Timed on every survey.
MAP_CASES = {
    "PCAExplorer": Case("ol.pca(species)", EXPLORE, "transform", ("hellinger", "log1p")),
    "CAExplorer": Case("ol.ca(species)", "ol.explore(fit, env, stage='map')", "axes", ((1, 3), (1, 2))),
    "PCoAExplorer": Case("ol.pcoa(ol.distance(species))", EXPLORE, "colour_by", ("a", "b")),
    "NMDSExplorer": Case("ol.nmds(species, starts=1)", EXPLORE, "colour_by", ("a", "b")),
    "ConstrainedExplorer": Case("ol.cca(species, env, ['a', 'b'])", EXPLORE, "terms", (["a", "c"], ["b"])),
    "Workbench": Case(
        "None", "ol.explore(species, env, method='pca', step='method')", "colour_by", ("a", "b")
    ),
}
# Timed on Bryce, or on the data of their lessons.
OTHER_CASES = {
    "sorting table": Case("ol.ca(species)", "ol.widgets.CAExplorer(fit)", "seed", (1, 2)),
    "AxisRotation": Case(
        "ol.datasets.three_species()", "ol.widgets.AxisRotation(fit)", "scale", (True, False)
    ),
    "DistanceTable": Case(
        "ol.datasets.five_sites()", "ol.widgets.DistanceTable(fit)", "index", ("jaccard", "bray")
    ),
    "KnownGradients": Case("None", "ol.widgets.KnownGradients()", "turnover", (3, 5)),
    "NMDSAnimation": Case("ol.distance(species)", "ol.widgets.NMDSAnimation(fit)", "frame", (5, 10)),
    "NMDSStarts": Case("ol.nmds(species, starts=4)", "ol.widgets.NMDSStarts(fit)", "angle", (20, 40)),
    "NMDSDimensions": Case("ol.nmds_dimensions(species, starts=1)", "ol.explore(fit)", "k", (3, 2)),
    "ProcrustesExplorer": Case(
        "ol.procrustes(ol.pca(species), ol.ca(species))", "ol.explore(fit)", "angle", (20, 40)
    ),
    "Permutations": Case("ol.permanova(species, env, 'a')", "ol.explore(fit)", "shuffled", (10, 100)),
    "SpreadOrLocation": Case("None", "ol.widgets.SpreadOrLocation()", "shift", (0.5, 1)),
    "TreeExplorer": Case(TREE, "ol.explore(fit)", "level", (2, 3)),
    "InfluenceExplorer": Case(f"ol.influence({TREE})", "ol.explore(fit)", "level", (2, 3)),
    "OrdinationMap": Case("ol.ca(species)", "ol.widgets.OrdinationMap(fit, env)", "colour_by", ("a", "b")),
    "Agglomeration": Case("ol.cluster_sites(species)", "ol.explore(fit)", "k", (5, 6)),
    "KMeansSteps": Case("ol.kmeans(ol.transform(species, 'hellinger'), 3)", "ol.explore(fit)", "k", (4, 5)),
    "HeatMapExplorer": Case(
        "ol.order_heat_map(species, ol.ca(species))", "ol.explore(fit)", "order", ("original", "sorted")
    ),
    "IndicatorSpecies": Case(
        "ol.cluster_sites(species).cut(4)", "ol.widgets.IndicatorSpecies(species, fit)", "group", (2, 3)
    ),
    "CCAIteration": Case(
        "ol.datasets.dune()", "ol.widgets.CCAIteration(*fit, terms=['A1'])", "random_variables", (2, 4)
    ),
    "DCAExplorer": Case("ol.dca(species)", EXPLORE, "colour_by", ("a", "b")),
    "SurfaceExplorer": Case(
        "ol.ca(species)", "ol.widgets.SurfaceExplorer(fit, env, surface='a')", "edf", (4, 8)
    ),
    "MantelExplorer": Case(
        "ol.mantel(ol.distance(species), ol.distance(env[['a', 'b']], 'gower'))",
        "ol.explore(fit)",
        "shuffled",
        (10, 100),
    ),
    "CorrelogramExplorer": Case(
        "ol.mantel_correlogram(ol.distance(species), env[['a', 'b']])",
        "ol.explore(fit)",
        "distance_class",
        (2, 3),
    ),
    "SpatialEigenvectors": Case(
        "ol.dbmem(ol.datasets.doubs_coordinates())", "ol.explore(fit)", "vector", (2, 3)
    ),
    "PermutationDesigns": Case("None", "ol.widgets.PermutationDesigns()", "effect", (0.5, 1)),
    "StressLandscape": Case("ol.datasets.ten_sites()", "ol.widgets.StressLandscape(fit)", "seed", (1, 2)),
}

# The milliseconds from running the last cell, or some code, until the frame in which points are drawn.
MEASURE_PAINT = """async (code) => {
  const panel = jupyterapp.shell.currentWidget;
  const prototype = CanvasRenderingContext2D.prototype;
  const { promise: drawn, resolve, reject } = Promise.withResolvers();
  const originals = Object.fromEntries(["fill", "fillRect", "stroke"].map((name) => [name, prototype[name]]));
  for (const [name, original] of Object.entries(originals)) {
    prototype[name] = function (...parameters) { resolve(); return original.apply(this, parameters); };
  }
  const observer = new MutationObserver(() => document.querySelector(".bqplot .dot") && resolve());
  const start = performance.now();
  const kernel = panel.sessionContext.session.kernel;
  const done = code ? kernel.requestExecute({code}).done : jupyterapp.commands.execute("notebook:run-cell");
  observer.observe(panel.node, {subtree: true, childList: true});
  const timer = setTimeout(() => reject(new Error("Nothing was painted within 60 seconds.")), 60000);
  await drawn;
  clearTimeout(timer);
  await new Promise((next) => setTimeout(next));
  const elapsed = performance.now() - start;
  observer.disconnect();
  Object.assign(prototype, originals);
  await done;
  return elapsed;
}"""
# Resolves when no canvas has been cleared for 150 ms, or after two seconds of an animation.
WAIT_FOR_LAST_PAINT = """() => new Promise((resolve) => {
  const prototype = CanvasRenderingContext2D.prototype, original = prototype.clearRect;
  const deadline = performance.now() + 2000;
  const finish = () => { prototype.clearRect = original; resolve(); };
  let timer = setTimeout(finish, 150);
  prototype.clearRect = function (...parameters) {
    if (performance.now() < deadline) { clearTimeout(timer); timer = setTimeout(finish, 150); }
    return original.apply(this, parameters);
  };
})"""
# The frames per second while the wheel zooms in and out, or the arrow keys pan, on every frame.
MEASURE_FRAME_RATE = """async (view, gesture) => {
  const canvas = view.querySelector("canvas"), box = canvas.getBoundingClientRect();
  const position = {clientX: box.x + box.width / 2, clientY: box.y + box.height / 2};
  const paintedFrames = new Set(), start = performance.now();
  let frame = 0;
  view.addEventListener("ol-painted", () => paintedFrames.add(frame));
  for (; performance.now() - start < 2000; frame++) {
    const isForward = frame % 40 < 20;
    canvas.dispatchEvent(gesture === "zoom"
      ? new WheelEvent("wheel", {...position, ctrlKey: true, deltaY: isForward ? -15 : 15})
      : new KeyboardEvent("keydown", {key: frame % 8 < 4 ? "ArrowLeft" : "ArrowRight"}));
    await new Promise(requestAnimationFrame);
  }
  return (1000 * paintedFrames.size) / (performance.now() - start);
}"""
PLAY_ANIMATION = """canvas => new Promise((resolve) => {
  const times = [], frames = new Set(), last = Number(document.querySelector("[aria-label=Iteration]").max);
  canvas.addEventListener("painted", ({detail}) => {
    times.push(performance.now());
    frames.add(detail.frame);
    const rate = (1000 * (times.length - 1)) / (times.at(-1) - times[0]);
    if (detail.frame === last) resolve([rate, frames.size, last + 1]);
  });
  document.querySelector(".ol-play").click();
})"""
# Records the timestamp of every frame in which the cloud was repainted.
RECORD_FRAMES = """canvas => {
  let last = canvas.picture;
  window.frameTimes = [];
  (function poll(time) {
    if (canvas.picture !== last) frameTimes.push(time);
    last = canvas.picture;
    requestAnimationFrame(poll);
  })();
}"""


def wait_until_quiet(notebook):
    """Wait for the slower panels and the transitions, whose paints would end the next measurement."""
    notebook.run("isinstance(w, bqplot.Figure) or w.wait_until_idle()")
    notebook.page.evaluate(WAIT_FOR_LAST_PAINT)


def measure_first_paint(notebook, expression):
    """Return the median time from running the cell to its first paint. The last widget stays open."""
    notebook.run(f"w.close(); create_widget = lambda: {expression}; w = create_widget()")  # imports modules
    times = []
    for _ in range(REPEAT_COUNT):
        notebook.run("w.close()")
        notebook.execute_command("notebook:clear-cell-output")
        notebook.page.evaluate(WAIT_FOR_LAST_PAINT)
        times.append(notebook.page.evaluate(MEASURE_PAINT, None))
    wait_until_quiet(notebook)
    return statistics.median(times)


def measure_response(notebook, statements):
    """Return the median time to the next paint. The changes take the threaded path, as a control's do."""
    times = []
    for statement in statements:
        times.append(notebook.page.evaluate(MEASURE_PAINT, f"with use_threads(): {statement}"))
        wait_until_quiet(notebook)
    assert not notebook.evaluate("w.error"), notebook.evaluate("w.error")
    return statistics.median(times)


def time_widgets(lab, names):
    print("| widget | data | first paint, ms | x baseline | setting | ms | selecting, ms |")
    print("|---|---|---|---|---|---|---|")
    for survey, setup in SURVEYS.items():
        cases = MAP_CASES | OTHER_CASES if survey == "Bryce" else MAP_CASES
        cases = {name: case for name, case in cases.items() if not names or name in names}
        if not cases:
            continue
        notebook = lab.open(f"{IMPORTS}; {setup}; create_widget = bqplot.Figure", "w = create_widget(); w")
        notebook.run("fit = ol.ca(species).scores().to_numpy()")
        baseline = measure_first_paint(notebook, BASELINE)
        print(f"| bqplot scatter | {survey} | {baseline:.0f} | 1 | | | |", flush=True)
        for name, case in cases.items():
            notebook.run(f"fit = {case.fit}")
            first = measure_first_paint(notebook, case.widget)
            changes = [f"w.{case.setting} = {value!r}" for value in islice(cycle(case.values), REPEAT_COUNT)]
            control = measure_response(notebook, changes)
            selections = [f"w.selected = species.index[{start}:{start + 20}]" for start in (0, 30, 60)]
            selecting = f"{measure_response(notebook, selections):.0f}" if name in MAP_CASES else ""
            cells = [name, survey, f"{first:.0f}", f"{first / baseline:.1f}", f"`{case.setting}`"]
            print(f"| {' | '.join([*cells, f'{control:.0f}', selecting])} |", flush=True)
        lab.close_notebooks()


def time_zoom(lab):
    for survey, setup in SURVEYS.items():
        cell = f"{setup}; w = ol.explore(ol.cca(species, env, ['a', 'b']), env); w"
        notebook = lab.open(cell, round_trip_ms=ROUND_TRIP_MS)
        notebook.get_widget()
        notebook.page.locator(".ol-snapshot img").wait_for(state="attached")
        zoom, pan = (
            notebook.get_view("w.map").evaluate(MEASURE_FRAME_RATE, name) for name in ("zoom", "pan")
        )
        print(f"{survey}, {ROUND_TRIP_MS} ms round trip: zoom {zoom:.0f} frames/s, pan {pan:.0f} frames/s.")
        lab.close_notebooks()


def time_playback(lab):
    notebook = lab.open("ol.widgets.NMDSAnimation(ol.datasets.bryce()[0])", round_trip_ms=ROUND_TRIP_MS)
    rate, painted_count, frame_count = notebook.get_widget().locator("canvas").evaluate(PLAY_ANIMATION)
    print(
        f"NMDS playback on Bryce: {rate:.0f} frames/s, {painted_count} of {frame_count} iterations painted."
    )
    lab.close_notebooks()


def time_orbit(lab):
    print(f"\nAxisRotation with a {ROUND_TRIP_MS} ms round trip, frames/s:\n")
    print("| sites | orbiting | aiming axis 1 | gliding to axis 2 |\n|---|---|---|---|")
    for site_count in (100, 1_000):
        notebook = lab.open(
            "import numpy as np",
            f"table = np.random.default_rng(0).normal(size=({site_count}, 3)).cumsum(axis=1)",
            "ol.widgets.AxisRotation(table, stage='axis 1')",
            round_trip_ms=ROUND_TRIP_MS,
        )
        cloud = CloudPage.from_notebook(notebook)
        cloud.canvas.evaluate(RECORD_FRAMES)

        def read_frame_rate(page: object = notebook.page) -> str:
            times = page.evaluate("frameTimes.splice(0)")
            return f"{1000 * (len(times) - 1) / (times[-1] - times[0]):.0f}"

        notebook.drag(cloud.convert_to_page([20, 20]), cloud.convert_to_page([140, 50]), steps=90)
        rates = [read_frame_rate()]
        cloud.wait_until_idle()
        handle = cloud.locate_handle()
        notebook.page.evaluate("frameTimes.length = 0")
        notebook.drag(handle, handle - 90, steps=90)
        rates.append(read_frame_rate())
        cloud.click_button("Next")
        print(f"| {site_count:,} | {' | '.join([*rates, read_frame_rate()])} |", flush=True)
        lab.close_notebooks()


if __name__ == "__main__":
    requested = sys.argv[1:]
    if untimed := sorted(set(ol.widgets.__all__) - {*MAP_CASES, *OTHER_CASES}):
        print(f"These widgets have no case, and are not timed: {', '.join(untimed)}.\n")
    with start_jupyter_lab() as running:
        time_widgets(running, requested)
        print()
        if not requested or "zoom" in requested:
            time_zoom(running)
        if not requested or "playback" in requested:
            time_playback(running)
        if not requested or "orbit" in requested:
            time_orbit(running)
