from contextvars import Context

import pytest
import tqdm.auto
import tqdm.notebook

from ordilab._utils import progress


@pytest.mark.parametrize("last_step", [198, 20])
def test_notebook_bar_closes_without_the_failure_style(monkeypatch, last_step):
    bars = []

    def create_bar(**options):
        bars.append(tqdm.notebook.tqdm(**options, disable=False, display=False))
        return bars[-1]

    monkeypatch.delenv("TQDM_DISABLE")
    monkeypatch.setattr(progress, "_BAR_DELAY_SECONDS", -1)
    monkeypatch.setattr(tqdm.auto, "tqdm", create_bar)
    for step in progress.track_progress(range(199), "Permuting"):
        if step == last_step:
            break
    (bar,) = bars
    assert bar.container.children[1].bar_style != "danger"
    assert bar.container.comm is None


def record_reports(function):
    reports, context = [], Context()
    context.run(progress.progress_listener.set, lambda *report: reports.append(report))
    context.run(function)
    return reports


def test_inner_loop_repeats_the_report_of_the_outermost():
    def run_loops():
        for _ in progress.track_progress("ab", "Outer"):
            list(progress.track_progress("xyz", "Inner"))

    assert record_reports(run_loops) == [("Outer", 0, 2)] * 4 + [("Outer", 1, 2)] * 4


def test_loop_after_a_failed_loop_is_reported():
    def run_loops():
        with pytest.raises(ZeroDivisionError):
            _ = [1 / step for step in progress.track_progress([0, 1], "First")]
        list(progress.track_progress("x", "Second"))

    assert record_reports(run_loops) == [("First", 0, 2), ("Second", 0, 1)]
