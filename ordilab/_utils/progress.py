"""Report the progress of long loops, to a widget's listener or else to a tqdm bar."""

import os
from collections.abc import Callable, Iterable, Iterator, Sized
from contextvars import ContextVar
from time import monotonic
from typing import Any

# Called with (description, completed steps, total steps). A listener raises to cancel the loop.
progress_listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)

_BAR_DELAY_SECONDS = 2.0


class _Loop:
    """The progress of one loop."""

    def __init__(self, description: str, total: int) -> None:
        self.completed_count, self.is_running = 0, True
        self._description, self._total = description, total
        self._listener, self._start_time = progress_listener.get(), monotonic()
        self._bar: Any = None

    def report(self) -> None:
        if self._listener is not None:
            self._listener(self._description, self.completed_count, self._total)
        elif self._bar is not None:
            self._bar.update(self.completed_count - self._bar.n)
        elif monotonic() - self._start_time > _BAR_DELAY_SECONDS and not os.environ.get("TQDM_DISABLE"):
            from tqdm.auto import tqdm  # in a notebook this loads ipywidgets, and ignores TQDM_DISABLE

            self._bar = tqdm(
                desc=self._description, total=self._total, initial=self.completed_count, leave=False
            )

    def close(self) -> None:
        self.is_running = False
        if self._bar is not None:
            # A notebook bar that closes below its total turns red and stays, even after an early `break`.
            self._bar.n = self._total
            self._bar.close()


# Never reset, because a generator can be closed in another context than the one that started it.
_outermost_loop: ContextVar[_Loop | None] = ContextVar("outermost_loop", default=None)


def track_progress[Step](steps: Iterable[Step], description: str, total: int | None = None) -> Iterator[Step]:
    """Yield ``steps`` and report progress. Pass ``total`` if ``steps`` has no length.

    Inside another tracked loop, each step repeats that loop's report, so that a listener can still cancel.
    Iterate over the call directly: a traceback keeps a generator in a variable open.
    """
    outer = _outermost_loop.get()
    if total is None:
        total = len(steps) if isinstance(steps, Sized) else 0
    loop = _Loop(description, total)
    if outer is None or not outer.is_running:
        _outermost_loop.set(outer := loop)
    try:
        for completed_count, step in enumerate(steps):
            loop.completed_count = completed_count
            (outer if outer.is_running else loop).report()
            yield step
    finally:
        loop.close()
