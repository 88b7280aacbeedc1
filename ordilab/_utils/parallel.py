"""Choose thread counts from the usable cores and the size of the work."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)
from threadpoolctl import LibController, ThreadpoolController

# After freeing a block this large, glibc reuses smaller ones (see mallopt's mmap threshold). Otherwise each
# NMDS iteration maps fresh pages, which takes a third of its time.
np.empty(16 << 20, np.uint8)

# Below this number of multiplications, starting BLAS threads costs more than they save.
_MULTITHREADING_THRESHOLD = 2e8

# BLAS limits are process-wide, so overlapping requests from several threads share one saved state.
_lock = threading.Lock()
_active_limits: list[int] = []
_original_limits: list[int] = []


@cache
def get_core_count() -> int:
    """Return the number of cores allowed by CPU affinity and by a container's quota."""
    from joblib import cpu_count  # slow to import, and not needed for small inputs

    return cpu_count()


def map_in_threads[Item, Output](function: Callable[[Item], Output], items: Sequence[Item]) -> list[Output]:
    """Apply ``function`` to each item, on the usable cores. It gains only from work that releases the GIL."""
    if len(items) < 2 or get_core_count() < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(min(len(items), get_core_count())) as executor:
        return list(executor.map(function, items))


@contextmanager
def limit_blas_threads(multiplications: float = 0) -> Iterator[None]:
    """Limit BLAS to one thread for small work, and to the usable cores for large work.

    A lower limit that the user has set, such as ``OPENBLAS_NUM_THREADS=1``, is never raised.
    """
    limit = get_core_count() if multiplications > _MULTITHREADING_THRESHOLD else 1
    with _lock:
        if not _active_limits:
            _original_limits[:] = [library.num_threads for library in _find_blas_libraries()]
        _active_limits.append(limit)
        _apply_limits()
    try:
        yield
    finally:
        with _lock:
            _active_limits.remove(limit)
            _apply_limits()


def _apply_limits() -> None:
    """Apply the most recent active limit, or restore the original limits if none is active."""
    for library, original in zip(_find_blas_libraries(), _original_limits, strict=True):
        library.set_num_threads(min([original, *_active_limits[-1:]]))


@cache
def _find_blas_libraries() -> list[LibController]:
    return ThreadpoolController().select(user_api="blas").lib_controllers
