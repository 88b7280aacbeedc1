"""Measure text, and place labels so that each is unambiguously tied to its point. All units are pixels."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

# The positions adjacent to a point, in order of preference: east, west, north, south, then the corners.
_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)], dtype=float)
_SIDE_DIRECTIONS = _SIDES / np.linalg.norm(_SIDES, axis=1, keepdims=True)
_GAP = 7.5

# The candidate leader lines: 16 directions at each of these lengths.
_LEADER_LENGTHS = np.repeat([18, 28, 40, 58, 80, 110], 16)
_ANGLES = np.tile(np.linspace(0, 2 * np.pi, 16, endpoint=False), 6)
_LEADER_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_LEADER_SIDES = np.where(np.abs(_LEADER_DIRECTIONS[:, :1]) > 0.5, (1, 0), (0, 1)) * np.sign(
    _LEADER_DIRECTIONS
)
_LEADER_SAMPLES = np.linspace(0.2, 1, 9)[:, None]

_CELL_SIZE = 3  # of the grid that counts markers
_MAX_COVERED = 1  # a label that would cover more markers than this gets a leader line, or is omitted
_MAX_OPTIONAL_LEADER = 58  # the longest leader line that replaces an adjacent label over one marker
_COVER_COST = 9  # the length of leader line that avoiding one marker is worth


def measure_text_width(text: str, size: float, bold: bool = False) -> float:
    """Return the width of ``text`` in a wide sans-serif font, as an upper bound for other fonts."""
    return size * (1.13 if bold else 1) * sum(map(_get_character_width, text))


@cache
def _get_character_width(character: str) -> float:
    if character in "mwMW%@—" or unicodedata.east_asian_width(character) == "W":
        return 0.98
    if character in "iljI.,:;'|! ":
        return 0.31
    if character in "ftr()[]-/":
        return 0.4
    return 0.72 if character.isupper() or character in "+=<>−×" else 0.63


def truncate_text(text: str, max_width: float, size: float, bold: bool = False) -> str:
    """Return ``text``, with its end replaced by an ellipsis if it is wider than ``max_width``."""
    if measure_text_width(text, size, bold) <= max_width:
        return text
    widths = np.cumsum([measure_text_width(character, size, bold) for character in text])
    return text[: np.searchsorted(widths, max_width - size)] + "…"


class Placement(NamedTuple):
    centre: np.ndarray
    leader_end: np.ndarray | None  # None if the label is adjacent to its point


class LabelPlacer:
    """Place labels greedily in a plot area, without overlaps and covering few of the ``markers``."""

    def __init__(self, width: float, height: float, markers: np.ndarray) -> None:
        self._size = np.array([width, height], dtype=float)
        self._centres, self._half_sizes = np.empty((0, 2)), np.empty((0, 2))
        self._leader_points = np.empty((0, 2))
        shape = (self._size // _CELL_SIZE).astype(int) + 2
        cells = (markers[self.contains(markers)] // _CELL_SIZE).astype(int) + 1
        counts = np.bincount(cells[:, 0] * shape[1] + cells[:, 1], minlength=shape.prod()).reshape(shape)
        self._summed_counts, self._last_cell = counts.cumsum(axis=0).cumsum(axis=1), shape - 1

    def contains(self, points: np.ndarray) -> np.ndarray:
        """Return a mask of the points that are inside the plot area."""
        return ((points >= 0) & (points <= self._size)).all(axis=1)

    def reserve(self, centres: np.ndarray, half_size: np.ndarray) -> None:
        """Keep later labels off these boxes."""
        centres = np.reshape(centres, (-1, 2))
        self._centres = np.concatenate([self._centres, centres])
        self._half_sizes = np.concatenate([self._half_sizes, np.broadcast_to(half_size, centres.shape)])

    def place(
        self,
        anchor: np.ndarray,
        size: tuple[float, float],
        neighbours: np.ndarray,
        *,
        direction: np.ndarray | None = None,
        allow_leader: bool = True,
        required: bool = False,
    ) -> Placement | None:
        """Place one label of ``size`` for the point at ``anchor``, or return None if it does not fit.

        ``neighbours`` are the points that it could be taken to name. ``direction`` is the preferred side.
        """
        half_size = np.array([size[0] / 2 + 1, size[1] * 0.58])
        placement = self._place_adjacent(anchor, half_size, neighbours, direction, _GAP + 1.5 * required)
        if (
            placement is not None
            and allow_leader
            and self._count_covered(placement.centre[None], half_size)[0]
        ):
            placement = (
                self._place_with_leader(anchor, half_size, direction, False, clear_only=True) or placement
            )
        if placement is None and (allow_leader or required):
            placement = self._place_with_leader(anchor, half_size, direction, required)
        if placement is not None:
            self.reserve(placement.centre, half_size)
            if placement.leader_end is not None:
                samples = anchor + _LEADER_SAMPLES * (placement.leader_end - anchor)
                self._leader_points = np.concatenate([self._leader_points, samples])
        return placement

    def _place_adjacent(
        self,
        anchor: np.ndarray,
        half_size: np.ndarray,
        neighbours: np.ndarray,
        direction: np.ndarray | None,
        gap: float,
    ) -> Placement | None:
        centres = anchor + _SIDES * half_size + _SIDE_DIRECTIONS * gap
        covered = self._count_covered(centres, half_size)
        usable = covered <= _MAX_COVERED
        if not usable.any():
            return None
        offsets = np.abs(neighbours - anchor)
        # Points that coincide with the anchor do not count: the label is as right for them as it can be.
        rivals = neighbours[(offsets < 2 * (half_size + gap + 2)).all(axis=1) & (offsets.max(axis=1) > 0.5)]
        box_distances = (np.maximum(np.abs(centres[:, None] - rivals) - half_size, 0) ** 2).sum(axis=2)
        usable &= ~(box_distances < (gap + 2) ** 2).any(axis=1)
        if not usable.any():
            return None
        usable &= self._is_inside(centres, half_size) & (self._count_overlaps(centres, half_size) == 0)
        preference = 0.1 * np.arange(8) if direction is None else 3 * (1 - _SIDE_DIRECTIONS @ direction)
        if not usable.any():
            return None
        return Placement(centres[np.argmin(np.where(usable, preference + 2 * covered, np.inf))], None)

    def _place_with_leader(
        self,
        anchor: np.ndarray,
        half_size: np.ndarray,
        direction: np.ndarray | None,
        required: bool,
        *,
        clear_only: bool = False,
    ) -> Placement | None:
        """Return the best placement with a leader; with ``clear_only``, a short one over no marker."""
        ends = anchor + _LEADER_DIRECTIONS * _LEADER_LENGTHS[:, None]
        centres = ends + _LEADER_SIDES * (half_size + 1)
        covered, overlaps = self._count_covered(centres, half_size), self._count_overlaps(centres, half_size)
        inside = self._is_inside(centres, half_size)
        cover_cost = 3 * _COVER_COST if required else _COVER_COST
        cost = _LEADER_LENGTHS + cover_cost * covered + 1000.0 * overlaps + 5000.0 * ~inside
        if direction is not None:
            cost += 12 * (1 - _LEADER_DIRECTIONS @ direction)
        usable = np.ones_like(inside) if required else inside & (overlaps == 0) & (covered <= _MAX_COVERED)
        if clear_only:
            usable &= (self._count_covered(centres, half_size + 2) == 0) & (
                _LEADER_LENGTHS <= _MAX_OPTIONAL_LEADER
            )
        candidates = np.flatnonzero(usable)[np.argsort(cost[usable], kind="stable")[:24]]
        samples = anchor + _LEADER_SAMPLES * (ends[candidates, None] - anchor)
        # Boxes that hold the anchor itself, such as that of a centroid, do not block its leader.
        blocks = ~(np.abs(anchor - self._centres) < self._half_sizes + 2).all(axis=1)
        crossings = (np.abs(samples[:, :, None] - self._centres[blocks]) < self._half_sizes[blocks]).all(
            axis=3
        )
        crosses = crossings.any(axis=(1, 2))
        if not required and crosses.all():
            return None
        best = candidates[np.argmin(cost[candidates] + (60 if required else 1e6) * crosses)]
        return Placement(centres[best], ends[best])

    def _is_inside(self, centres: np.ndarray, half_size: np.ndarray) -> np.ndarray:
        return ((centres >= half_size) & (centres <= self._size - half_size)).all(axis=1)

    def _count_overlaps(self, centres: np.ndarray, half_size: np.ndarray) -> np.ndarray:
        """Count the reserved boxes, and the points of leader lines, that each box would overlap."""
        others = np.concatenate([self._centres, self._leader_points])
        reach = np.concatenate([self._half_sizes, np.ones_like(self._leader_points)]) + half_size
        horizontal = np.abs(centres[:, :1] - others[:, 0]) < reach[:, 0]
        return (horizontal & (np.abs(centres[:, 1:] - others[:, 1]) < reach[:, 1])).sum(axis=1)

    def _count_covered(self, centres: np.ndarray, half_size: np.ndarray) -> np.ndarray:
        """Count the markers under each box, from the summed-area table."""
        corners = np.stack([centres - half_size - 2, centres + half_size + 2 + _CELL_SIZE]) // _CELL_SIZE
        (left, bottom), (right, top) = (
            np.minimum(np.maximum(corners, 0), self._last_cell).astype(int).transpose(0, 2, 1)
        )
        table = self._summed_counts
        return table[right, top] - table[left, top] - table[right, bottom] + table[left, bottom]
