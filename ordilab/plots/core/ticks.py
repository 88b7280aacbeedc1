"""Choose the ticks of an axis."""

import numpy as np

from .scene import Axis


def compute_ticks(axis: Axis, limits: tuple[float, float], spacing: float) -> dict[float, str]:
    """Return the ticks within ``limits`` as position: text, about ``spacing`` apart in data units."""
    low, high = sorted(limits)
    tolerance = 1e-9 * (high - low)
    if not axis.visible:
        return {}
    if axis.ticks is not None:
        return {
            float(position): str(text)
            for position, text in axis.ticks.items()
            if low - tolerance <= position <= high + tolerance
        }
    steps = 10 ** np.floor(np.log10(spacing)) * np.array([1, 2, 5, 10])
    step = float(steps[np.argmin(np.abs(np.log(steps / spacing)))])
    step = max(step, 1) if axis.whole else step
    positions = step * np.arange(np.ceil((low - tolerance) / step), np.floor((high + tolerance) / step) + 1)
    factor, unit = (100, "%") if axis.percent else (1, "")
    digits = max(0, -int(np.floor(np.log10(step * factor) + 1e-9)))
    number_format = "z.3g" if digits > 4 or step >= 1e6 else f"z.{digits}f"
    return {
        float(position): f"{position * factor:{number_format}}{unit}".replace("-", "−")
        for position in positions
        if position <= axis.max_tick + tolerance
    }
