"""Limited-memory BFGS search directions (Nocedal 1980) for a batch of independent problems.

SciPy's L-BFGS solves one problem at a time, and for a small NMDS its overhead exceeds the cost of the
objective function. This implementation updates a whole batch with each array operation.
"""

import numpy as np

_HISTORY_LENGTH = 4  # a longer history does not reduce the iteration count of NMDS


class BatchedLBFGS:
    """The curvature history of ``batch_size`` problems, which are the first axis of every array.

    The history holds steps s and their changes of gradient y. In place of s it stores the rows of R^-1 S,
    where R is the upper triangle of S Y'. Each loop of the two-loop recursion is then one matrix product
    (Byrd, Nocedal & Schnabel 1994).
    """

    def __init__(self, batch_size: int, variable_count: int) -> None:
        self._inverse_hessian_scale = np.ones((batch_size, 1))
        self._solved_steps = np.zeros((batch_size, _HISTORY_LENGTH, variable_count))
        self._changes = np.zeros((batch_size, _HISTORY_LENGTH, variable_count))
        self._curvatures = np.zeros((batch_size, _HISTORY_LENGTH))
        self._oldest_index = 0

    def compute_direction(self, gradient: np.ndarray) -> np.ndarray:
        """Return minus the approximate inverse Hessian times ``gradient``."""
        flat = gradient.reshape(len(gradient), -1)
        alphas = np.matvec(self._solved_steps, flat)
        direction = self._inverse_hessian_scale * (np.vecmat(alphas, self._changes) - flat)
        corrections = self._curvatures * alphas + np.matvec(self._changes, direction)
        return (direction - np.vecmat(corrections, self._solved_steps)).reshape(gradient.shape)

    def update_history(self, step: np.ndarray, gradient_change: np.ndarray) -> None:
        """Record a step and the change of gradient along it, and discard the oldest entry."""
        step, change = step.reshape(len(step), -1), gradient_change.reshape(len(step), -1)
        curvature = np.vecdot(step, change, keepdims=True)
        squared_norm = np.vecdot(change, change, keepdims=True)
        # Non-positive curvature gives no valid update, but shows that a longer step is safe.
        is_convex = curvature > 1e-10 * squared_norm
        self._inverse_hessian_scale = np.divide(
            curvature, squared_norm, out=2 * self._inverse_hessian_scale, where=is_convex
        )
        scaled_step = step / np.where(is_convex, curvature, np.inf)
        self._solved_steps -= np.matvec(self._solved_steps, change)[..., None] * scaled_step[:, None]
        index, self._oldest_index = self._oldest_index, (self._oldest_index + 1) % _HISTORY_LENGTH
        self._solved_steps[:, index], self._changes[:, index] = scaled_step, change
        self._curvatures[:, index] = curvature[:, 0]

    def retain_problems(self, rows: np.ndarray) -> None:
        """Remove all problems but ``rows`` from the batch."""
        self._inverse_hessian_scale, self._curvatures = (
            self._inverse_hessian_scale[rows],
            self._curvatures[rows],
        )
        self._solved_steps, self._changes = self._solved_steps[rows], self._changes[rows]
