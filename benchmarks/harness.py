"""Time Python and R on the same data in the same run."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

# On a busy machine, set BENCHMARK_CLOCK=processor and OPENBLAS_NUM_THREADS=1 to leave out time spent waiting.
_clock = time.process_time if os.environ.get("BENCHMARK_CLOCK") == "processor" else time.perf_counter

# R truncates user and system time to 1 ms each, so for short work the elapsed time is the tighter bound.
_R_PRELUDE = """
suppressMessages(library(vegan))
seconds <- function(work, repeats = 5, max_repeated_seconds = 5) {
  uses_processor_time <- Sys.getenv("BENCHMARK_CLOCK") == "processor"
  once <- function() {
    start_usage <- proc.time()
    start_time <- unclass(Sys.time())
    work()
    elapsed <- unclass(Sys.time()) - start_time
    if (uses_processor_time) min(elapsed, sum((proc.time() - start_usage)[1:2]) + 0.002) else elapsed
  }
  first <- once()
  if (first > max_repeated_seconds) first
  else min(replicate(repeats * min(max(0.2 %/% first, 1), 50), once()))
}
"""


def measure_seconds(work: Callable[[], object], repeats: int = 5, max_repeated_seconds: float = 5) -> float:
    """Return the minimum duration of ``work``, which other processes disturb least. R is timed alike.

    Work that takes over ``max_repeated_seconds`` is timed once, and quick work as often as fits in 0.2 s for
    each repeat.
    """

    def measure_once() -> float:
        start_time = _clock()
        work()
        return _clock() - start_time

    first = measure_once()
    if first > max_repeated_seconds:
        return first
    return min(measure_once() for _ in range(repeats * int(min(max(0.2 // first, 1), 50))))


def evaluate_in_r(code: str, **tables: pd.DataFrame) -> Any:
    """Return the last expression of ``code``, run with vegan and with each of ``tables`` as a data frame."""
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    if rscript is None:
        raise SystemExit("Rscript was not found. Put it on PATH, or name it in RSCRIPT.")
    with tempfile.TemporaryDirectory() as directory:
        lines = [_R_PRELUDE]
        for name, table in tables.items():
            table.to_csv(Path(directory, f"{name}.csv"))
            lines.append(f'{name} <- read.csv("{name}.csv", row.names = 1, stringsAsFactors = TRUE)')
        lines.append(f'jsonlite::write_json({{{code}}}, "result.json", digits = NA, auto_unbox = TRUE)')
        Path(directory, "run.R").write_text("\n".join(lines), encoding="utf-8")
        subprocess.run([rscript, "run.R"], cwd=directory, check=True, stdout=subprocess.DEVNULL)
        return json.loads(Path(directory, "result.json").read_text(encoding="utf-8"))


def measure_r_seconds(expression: str, setup: str = "", repeats: int = 5, **tables: pd.DataFrame) -> float:
    """Return the duration of the R ``expression``. ``setup`` runs first, and is not timed."""
    return evaluate_in_r(f"{setup}\nseconds(function() {{ {expression} }}, {repeats})", **tables)


def print_header(title: str) -> None:
    """Start a Markdown table, as docs/performance.md shows them."""
    print(f"\n### {title}\n\n| work | ordilab | peers |\n|---|---|---|", flush=True)


def print_row(work: str, duration: float, peers: dict[str, float] | None = None) -> None:
    """Print ``duration``, and each peer's duration with its ratio to ``duration``."""
    comparisons = "; ".join(
        f"{name} {format_duration(peer_duration)} ({peer_duration / duration:.1f}×)"
        for name, peer_duration in (peers or {}).items()
    )
    print(f"| {work} | {format_duration(duration)} | {comparisons} |", flush=True)


def format_duration(value: float) -> str:
    return f"{value:.3g} s" if value >= 0.9995 else f"{value * 1000:.3g} ms"
