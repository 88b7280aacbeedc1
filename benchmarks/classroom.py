"""Measure what a class needs: start-up time, each lab's time and memory, thirty kernels, and leaks."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import nbformat
from harness import measure_seconds, print_header, print_row
from nbclient import NotebookClient
from traitlets.config import Config

from ordilab.course.copying import find_labs

PRINT_PEAK_MB = "import resource; print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)"  # Linux
USE_64_THREADS = "import scipy.linalg, threadpoolctl; threadpoolctl.threadpool_limits(64);"
PRINT_MODEL_COUNT_AND_MB = """import gc, ipywidgets, psutil; gc.collect()
print(len(ipywidgets.widgets.widget._instances), psutil.Process().memory_info().rss >> 20)"""


def run_cells(sources):
    """Return the seconds from kernel start to the end of ``sources``, and each cell's last output."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    start_time = time.perf_counter()
    with tempfile.TemporaryDirectory() as directory:
        # Over TCP, kernels that start simultaneously can choose the same port.
        config = Config({"KernelManager": {"transport": "ipc", "ip": f"{directory}/kernel"}})
        options = {"store_widget_state": False, "startup_timeout": 600, "config": config}
        NotebookClient(notebook, resources={"metadata": {"path": directory}}, **options).execute()
    outputs = [cell.outputs[-1].get("text") if cell.outputs else None for cell in notebook.cells]
    return time.perf_counter() - start_time, outputs


def read_code_cells(lab):
    return [cell.source for cell in nbformat.read(lab, as_version=4).cells if cell.cell_type == "code"]


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout


def measure_imports():
    print_header("Starting Python")
    peer = {"pandas and SciPy alone": measure_seconds(lambda: run_python("import pandas, scipy.linalg"))}
    print_row("`import ordilab`", measure_seconds(lambda: run_python("import ordilab")), peer)
    first_pca = "import ordilab as ol; ol.pca(ol.datasets.dune()[0])"
    print_row("with a first PCA", measure_seconds(lambda: run_python(first_pca)), peer)


def measure_labs():
    print("\n| lab | seconds | with 64 BLAS threads | peak MB |\n|---|---|---|---|")
    for lab in find_labs():
        if cells := read_code_cells(lab):
            duration, outputs = run_cells([*cells, PRINT_PEAK_MB])
            oversubscribed, _ = run_cells([USE_64_THREADS, *cells])
            print(f"| {lab.stem} | {duration:.1f} | {oversubscribed:.1f} | {int(outputs[-1])} |", flush=True)


def measure_concurrent_kernels():
    cells = read_code_cells(find_labs()[2])
    with ThreadPoolExecutor(30) as pool:
        durations = [duration for duration, _ in pool.map(run_cells, [cells] * 30)]
    print(f"\n{len(durations)} kernels ran lab 02 at once, the slowest in {max(durations):.0f} s.")


def measure_leaks():
    print("\n| cell | widget models after 5, 55 and 105 runs | MB |\n|---|---|---|")
    setup = (
        "import ordilab as ol; species, env = ol.datasets.bryce(); fit = ol.cca(species, env, 'elev + av')"
    )
    for cell in ("ol.explore(fit)", "ol.widgets.NMDSAnimation(species)", "ol.widgets.AxisRotation(species)"):
        sources = [
            setup,
            *[cell] * 5,
            PRINT_MODEL_COUNT_AND_MB,
            *[*[cell] * 50, PRINT_MODEL_COUNT_AND_MB] * 2,
        ]
        models, memory = zip(*(line.split() for line in run_cells(sources)[1][6::51]), strict=True)
        print(f"| `{cell}` | {', '.join(models)} | {', '.join(memory)} |", flush=True)


def measure_largest_nmds():
    table = "ol.datasets.simulate_gradients(5000, 100, (6, 4), noise=0.6)[0]"
    start_time = time.perf_counter()
    peak_mb = int(run_python(f"import ordilab as ol; ol.nmds({table}, starts=3); {PRINT_PEAK_MB}"))
    print(
        f"\nNMDS of 5,000 sites from 3 starts: {time.perf_counter() - start_time:.0f} s, and {peak_mb:,} MB."
    )


if __name__ == "__main__":
    measurements = {
        "imports": measure_imports,
        "labs": measure_labs,
        "leaks": measure_leaks,
        "largest_nmds": measure_largest_nmds,
        "concurrent_kernels": measure_concurrent_kernels,
    }
    for name in sys.argv[1:] or measurements:
        measurements[name]()
