"""The plots of NMDS: the map, the Shepard plot, the stress of each site and of each start."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from .._utils.arguments import validate_choice
from .._utils.formatting import format_count
from ..data.distances import Distances
from ..data.labels import build_mask, convert_to_text, require_indices
from ..methods._solvers.condensed import decode_pairs, encode_pairs
from ..methods._solvers.stopping import StopReason
from ..methods.ordination._nmds.history import IterationHistory, sample_quantiles
from ..methods.ordination.nmds import NMDS, format_stress
from .core import colours
from .core.dispatch import build_scenes
from .core.scene import Axis, Bars, Labels, Layer, LegendEntry, Paths, Points, Scene
from .ordination import build_ordination_scene
from .procrustes import get_first_two_axes

type NMDSView = Literal["map", "shepard", "sites", "starts"]

MAX_PAIRS = 1_500
MAX_SELECTED_PAIRS = 2_000  # raised where necessary, so that one site always shows all its pairs

_MAX_SITE_BARS = 15
_MAX_LABELLED_SITES = 30


@build_scenes.register
def build_nmds_scene(fit: NMDS, view: NMDSView = "map", **options: Any) -> Scene:
    """Build one view of an NMDS.

    Parameters
    ----------
    fit : NMDS
        The result to draw.
    view : {"map", "shepard", "sites", "starts"}, default "map"
        The ordination, the Shepard plot, the sites that contribute most to stress, or the stress of each run.
    **options
        For ``"map"``, the options of every ordination map. ``"shepard"`` and ``"sites"`` take ``selected``,
        the labels of the sites to highlight.
    """
    validate_choice("view", view, ("map", "shepard", "sites", "starts"))
    match view:
        case "map":
            return build_ordination_scene(fit, **options)
        case "shepard":
            return build_shepard_scene(fit, **options)
        case "sites":
            return build_site_stress_scene(fit, **options)
        case "starts":
            return build_starts_scene(fit, **options)


def sample_pairs(site_count: int, max_count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return all pairs, or a fixed sample of ``max_count``: their condensed indices and their two sites."""
    pairs = _sample_indices(math.comb(site_count, 2), max_count)
    return pairs, *decode_pairs(pairs, site_count)


def build_shepard_scene(fit: NMDS, selected: Sequence[Hashable] = ()) -> Scene:
    """Plot ordination distance against dissimilarity, and highlight the pairs of the ``selected`` sites."""
    return _build_shepard_scene(fit.distances, *fit.distances_and_disparities, selected)


def build_site_stress_scene(fit: NMDS, selected: Sequence[Hashable] = ()) -> Scene:
    """Plot the sites that contribute most to stress, and highlight those ``selected``."""
    largest = fit.compute_stress_proportions().nlargest(_MAX_SITE_BARS)
    positions, sites = -np.arange(len(largest)), largest.index.tolist()
    bar_colours = np.where(build_mask(sites, selected), colours.GOLD, colours.SITES).tolist()
    return Scene(
        [Bars(positions, largest.to_numpy(), bar_colours, horizontal=True, key="site", ids=sites)],
        Axis("share of squared stress", (0, None), percent=True),
        Axis(ticks=dict(zip(positions, convert_to_text(sites), strict=True))),
        title="The sites that fit worst",
        caption=f"If all sites fitted equally well, each would hold {1 / len(fit.points):.1%}.",
    )


def build_starts_scene(fit: NMDS, *, compared: tuple[int, int] | None = None) -> Scene:
    """Plot the final stress of each run. The ``compared`` runs are ringed in their maps' colours."""
    runs = fit.runs
    is_best = runs["same_as_best"].to_numpy()
    tooltips = [
        f"start {run.Index}: stress {run.stress:.5f}\n{run.iterations} iterations, {run.stopped}"
        for run in runs.itertuples()
    ]
    xy = np.column_stack([runs.index, runs["stress"]])
    is_abandoned = (runs["stopped"] == StopReason.ABANDONED).to_numpy() & ~is_best
    point_colours = np.select([is_best, is_abandoned], [colours.GREEN, colours.PURPLE], colours.GREY).tolist()
    legend = [
        LegendEntry(text, colour)
        for text, colour in (
            ("the best map", colours.GREEN),
            ("another map", colours.GREY),
            ("stopped early", colours.PURPLE),
        )
        if colour in point_colours
    ]
    layers = [Points(xy, point_colours, 12, key="runs", ids=runs.index.tolist(), tips=tooltips)]
    if compared is not None:
        ring_xy, ring_colours = xy[np.subtract(compared, 1)], [colours.BLUE, colours.ORANGE]
        layers.append(Points(ring_xy, ring_colours, np.array([20, 24]), filled=False, opacity=1))
    caption = f"{is_best.sum()} of {format_count(len(runs), 'start')} reached the best map."
    if is_abandoned.any():
        caption += f" {is_abandoned.sum()} lagged behind and stopped short of a local minimum"
        caption += "; stop_early=False completes them."
    return Scene(
        layers,
        Axis("start", whole=True),
        Axis("stress when stopped" if is_abandoned.any() else "final stress"),
        legend=legend,
        caption=caption,
    )


def build_iteration_scenes(
    history: IterationHistory, iteration: int, site_colours: Sequence[str], selected: Sequence[Hashable] = ()
) -> list[Scene]:
    """Plot one iteration of a run: the configuration, the Shepard plot, and stress up to that iteration."""
    d, frame = history.distances, history.frames[iteration]
    xy, sites = get_first_two_axes(frame.points), d.labels.tolist()
    size, is_selected = 11 if len(d) < 50 else 7, build_mask(sites, selected)
    points = Points(xy, site_colours, size, selected=is_selected, key="sites", ids=sites)
    labels = Labels(xy, sites, max_count=_MAX_LABELLED_SITES if len(d) <= _MAX_LABELLED_SITES else 0)
    shepard = _build_shepard_scene(d, *history.compute_distances_and_disparities(frame.points), selected)
    curve = np.array([(index, past.stress) for index, past in enumerate(history.frames[: iteration + 1])])
    blank_axis = Axis(ticks={})
    return [
        Scene([points, labels], blank_axis, blank_axis, equal_units=True, title="The map", size=(330, 340)),
        replace(shepard, size=(290, 340)),
        Scene(
            [Paths(curve, colours.ORANGE, 2.5), Points(curve[-1:], colours.ORANGE)],
            Axis("iteration", (0, max(len(history.frames), 2)), whole=True),
            Axis("", (0, None)),
            title=f"Stress {format_stress(frame.stress)}",
            size=(210, 340),
        ),
    ]


def _build_shepard_scene(
    d: Distances, distances: np.ndarray, disparities: np.ndarray, selected: Sequence[Hashable]
) -> Scene:
    names = convert_to_text(d.labels).to_numpy()

    def build_points(pairs: np.ndarray, key: str, colour: str, size: float, opacity: float) -> Points:
        first, second = decode_pairs(pairs, len(d))
        tooltips = [f"{a} and {b}" for a, b in zip(names[first], names[second], strict=True)]
        xy = np.column_stack([d.condensed[pairs], distances[pairs]])
        return Points(xy, colour, size, opacity=opacity, key=key, tips=tooltips)

    pairs = _sample_indices(len(distances), MAX_PAIRS)
    selected_sites = np.unique(require_indices(d.labels, selected, "site")) if len(selected) else np.arange(0)
    selected_pairs, selected_pair_count = _sample_pairs_of_sites(selected_sites, len(d))
    size, opacity = (7, 0.7) if len(pairs) < 300 else (4, 0.35)
    curve = np.column_stack([sample_quantiles(d.condensed), sample_quantiles(disparities)])
    layers: list[Layer] = [
        build_points(pairs, "pairs", colours.GREY if len(selected) else colours.SITES, size, opacity),
        build_points(selected_pairs, "selected_pairs", colours.GOLD, size + 1.5, 0.85),
        Paths(curve, colours.ORANGE, 2.5),
    ]
    subject = "a pair of sites"
    if len(pairs) < len(distances):
        subject = f"one of {len(pairs):,} pairs sampled from {len(distances):,}"
    caption = f"Each dot is {subject}; stress is their scatter about the rising line."
    if len(selected):
        quantity = "all" if len(selected_pairs) == selected_pair_count else f"{len(selected_pairs):,} of the"
        caption += f" Gold marks {quantity} {selected_pair_count:,} pairs with a selected site."
    return Scene(
        layers,
        Axis(f"{d.index} dissimilarity"),
        Axis("distance on the map", (0, None)),
        title="Shepard plot",
        caption=caption,
    )


def _sample_pairs_of_sites(sites: np.ndarray, site_count: int) -> tuple[np.ndarray, int]:
    """Return the condensed indices of the pairs of ``sites``, sampled if many, and their total count."""
    # With these sites ordered first, their pairs are exactly the leading condensed indices.
    order = np.concatenate([sites, np.setdiff1d(np.arange(site_count), sites)])
    total = math.comb(site_count, 2) - math.comb(site_count - len(sites), 2)
    first, second = decode_pairs(_sample_indices(total, max(MAX_SELECTED_PAIRS, site_count - 1)), site_count)
    return encode_pairs(order[first], order[second], site_count), total


def _sample_indices(count: int, max_count: int) -> np.ndarray:
    if count <= max_count:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, max_count, replace=False))
