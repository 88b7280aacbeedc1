"""Run a widget's computations on worker threads, and deliver their outcomes on the kernel's event loop."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from ..._utils.kernel import get_current_request
from ..._utils.progress import progress_listener

# JupyterLab can deliver widget messages on a subshell's thread while a cell runs on the main thread.
# Everything that changes a widget holds this lock; computations on worker threads never do.
UPDATE_LOCK = threading.RLock()

_PROGRESS_DELAY, _PROGRESS_INTERVAL = 0.3, 0.1  # seconds; quicker tasks show no progress
_MAX_WORKERS = 2  # a cancelled computation may be inside LAPACK, and must not delay its successor

_threads_enabled: ContextVar[bool | None] = ContextVar("threads_enabled", default=None)


class TaskCancelled(BaseException):
    """Raised inside a cancelled computation at its next progress report."""


@contextmanager
def use_threads(enabled: bool = True) -> Iterator[None]:
    """Make changes in this block compute on worker threads, like those from a control, or synchronously."""
    token = _threads_enabled.set(enabled)
    try:
        yield
    finally:
        _threads_enabled.reset(token)


def should_use_threads() -> bool:
    """Return True for a change from a control. A change from a cell finishes before the cell continues."""
    enabled = _threads_enabled.get()
    return get_current_request().get("msg_type") == "comm_msg" if enabled is None else enabled


@dataclass(eq=False)
class _Task:
    on_done: Callable[[Future[Any]], None]
    future: Future[Any] = field(default_factory=Future)
    cancelled: threading.Event = field(default_factory=threading.Event)
    skip_delay: threading.Event = field(default_factory=threading.Event)


class TaskRunner:
    """Runs at most one current task. Submitting another cancels it, and its outcome is discarded."""

    def __init__(self, on_progress: Callable[[str, float], None]) -> None:
        self._on_progress = on_progress
        self._executor = ThreadPoolExecutor(_MAX_WORKERS, "ordilab")
        self._task: _Task | None = None

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def submit[Value](
        self, function: Callable[[], Value], on_done: Callable[[Future[Value]], None], delay: float = 0
    ) -> None:
        """Start ``function`` on a worker thread after ``delay`` seconds, or as soon as ``wait`` is called.

        ``on_done`` is called on this thread's event loop.
        """
        self.cancel()
        task = self._task = _Task(on_done)
        schedule = _create_scheduler()
        next_report = monotonic() + delay + _PROGRESS_DELAY + _PROGRESS_INTERVAL

        def start_progress_timer() -> None:
            loop = asyncio.get_running_loop()
            loop.call_later(delay + _PROGRESS_DELAY, self._deliver_progress, task, "Computing", 0)

        def report_progress(description: str, done: int, total: int) -> None:
            nonlocal next_report
            if task.cancelled.is_set():
                raise TaskCancelled
            if monotonic() > next_report:
                next_report = monotonic() + _PROGRESS_INTERVAL
                schedule(lambda: self._deliver_progress(task, description, done / max(total, 1)))

        def run() -> Value:
            task.skip_delay.wait(delay)
            if task.cancelled.is_set():
                raise TaskCancelled
            return function()

        context = Context()
        context.run(progress_listener.set, report_progress)
        task.future = self._executor.submit(context.run, run)
        schedule(start_progress_timer)
        task.future.add_done_callback(lambda _: schedule(lambda: self._deliver_outcome(task)))

    def cancel(self) -> None:
        """Discard the current task without waiting for its thread."""
        task, self._task = self._task, None
        if task is not None:
            task.cancelled.set()
            task.skip_delay.set()
            task.future.cancel()

    def wait(self, timeout: float | None = None) -> None:
        """Block until no task is left, and deliver each outcome on the calling thread."""
        while (task := self._task) is not None:
            task.skip_delay.set()
            if not task.cancelled.is_set() and wait([task.future], timeout).not_done:
                raise TimeoutError(f"The computation did not finish within timeout={timeout} seconds.")
            self._deliver_outcome(task)

    def close(self) -> None:
        self.cancel()
        self._executor.shutdown(wait=False)

    def _deliver_progress(self, task: _Task, description: str, proportion: float) -> None:
        if task is self._task:
            self._on_progress(description, proportion)

    def _deliver_outcome(self, task: _Task) -> None:
        with UPDATE_LOCK, use_threads():
            if task is self._task:
                self._task = None
                task.on_done(task.future)


def _create_scheduler() -> Callable[[Callable[[], None]], None]:
    """Return a thread-safe function that schedules a callback on the event loop that is running now."""
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:  # outside a kernel, TaskRunner.wait delivers the outcome
        return lambda _: None
    context = copy_context()

    def schedule(callback: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # the loop has been closed
            loop.call_soon_threadsafe(callback, context=context.copy())

    return schedule
