"""``ol.plot``, with the options of each kind of result."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Literal, Unpack, overload

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..data.distances import Distances
from ..data.result import Result
from .core.dispatch import get_scenes
from .core.figure import create_figure
from .core.figure_options import FigureOptions
from .ordination.options import MapPlotOptions

if TYPE_CHECKING:
    from ..data.audit import Audit
    from ..data.conversion import Table
    from ..datasets.gradients import Landscape
    from ..methods.classification.group_counts import GroupCounts
    from ..methods.classification.heat_map import HeatMap
    from ..methods.classification.hierarchical import ClusterTree
    from ..methods.classification.indval import IndVal
    from ..methods.classification.kmeans import KMeans
    from ..methods.classification.pam import Medoids
    from ..methods.classification.silhouette import Silhouette
    from ..methods.fclust.agreement import AgreementIndex
    from ..methods.fclust.cross_validation import CrossValidation
    from ..methods.fclust.experiment import ColumnValues
    from ..methods.fclust.influence import Influence
    from ..methods.fclust.robustness import Robustness
    from ..methods.fclust.score import Score
    from ..methods.fclust.tree import FunctionalTree
    from ..methods.inference.envfit import EnvFit
    from ..methods.inference.mantel_correlogram import MantelCorrelogram
    from ..methods.inference.permanova import Permanova
    from ..methods.inference.simper import SIMPER
    from ..methods.inference.step import Selection, Step
    from ..methods.inference.surface import Surface
    from ..methods.inference.varpart import Partition
    from ..methods.ordination._nmds.result import NMDS
    from ..methods.ordination.base import Ordination
    from ..methods.ordination.ca import CA
    from ..methods.ordination.cca_iteration import CCAIterates
    from ..methods.ordination.constrained.result import Constrained
    from ..methods.ordination.dbmem import MoranEigenvectors
    from ..methods.ordination.dca import DCA
    from ..methods.ordination.dca_steps import Stage
    from ..methods.ordination.nmds_dimensions import Dimensions
    from ..methods.ordination.pca import PCA
    from ..methods.ordination.pcoa import PCoA
    from ..methods.ordination.prc import PRC
    from ..methods.ordination.procrustes import Procrustes
    from ..methods.ordination.reciprocal_averaging import ReciprocalAveraging
    from ..methods.ordination.recovery import Recovery
    from ..methods.permutation.result import PermutationTest
    from .classification.heat_map import ColourScale
    from .classification.tree import Panel as ClusterPanel
    from .constrained import Panel as ConstrainedPanel
    from .fclust import View as TreeView
    from .nmds import NMDSView
    from .pca import Panel as PCAPanel
    from .permutation.fit import R2Panel
    from .selection import SelectionSubject

type AxesLike = Axes | Sequence[Axes] | np.ndarray | None


class MapFigureOptions(MapPlotOptions, FigureOptions, total=False):
    """The options of ``ol.plot`` for a result that is drawn as an ordination map."""


@overload
def plot(
    result: PCA,
    ax: AxesLike = ...,
    *,
    panels: PCAPanel | Sequence[PCAPanel] = ...,
    loadings_axis: int = ...,
    **options: Unpack[MapFigureOptions],
) -> Figure: ...
@overload
def plot(
    result: CA, ax: AxesLike = ..., *, eigenvalues: bool = ..., **options: Unpack[MapFigureOptions]
) -> Figure: ...
@overload
def plot(
    result: PCoA,
    ax: AxesLike = ...,
    *,
    eigenvalues: bool = ...,
    magnified: bool = ...,
    **options: Unpack[MapFigureOptions],
) -> Figure: ...
@overload
def plot(
    result: NMDS, ax: AxesLike = ..., *, view: NMDSView = ..., **options: Unpack[MapFigureOptions]
) -> Figure: ...
@overload
def plot(
    result: Constrained,
    ax: AxesLike = ...,
    *,
    panels: ConstrainedPanel | Sequence[ConstrainedPanel] = ...,
    describe: SelectionSubject = ...,
    **options: Unpack[MapFigureOptions],
) -> Figure: ...
@overload
def plot(
    result: DCA,
    ax: AxesLike = ...,
    *,
    stage: Stage | Literal["map"] = ...,
    flattened: Sequence[int] = ...,
    truth: Table | None = ...,
    **options: Unpack[MapFigureOptions],
) -> Figure: ...
@overload
def plot(
    result: Ordination | KMeans | Medoids, ax: AxesLike = ..., **options: Unpack[MapFigureOptions]
) -> Figure: ...
@overload
def plot(
    result: Permanova,
    ax: AxesLike = ...,
    *,
    panels: R2Panel | Sequence[R2Panel] = ...,
    term: Hashable = ...,
    shuffled: int | None = ...,
    showing: int | None = ...,
    **options: Unpack[MapFigureOptions],
) -> Figure: ...
@overload
def plot(
    result: EnvFit,
    ax: AxesLike = ...,
    *,
    max_p: float = ...,
    panels: R2Panel | Sequence[R2Panel] = ...,
    term: Hashable = ...,
    shuffled: int | None = ...,
    showing: int | None = ...,
    **options: Unpack[MapFigureOptions],
) -> Figure: ...
@overload
def plot(
    result: Surface,
    ax: AxesLike = ...,
    *,
    arrow: bool = ...,
    smoothness: bool = ...,
    **options: Unpack[MapFigureOptions],
) -> Figure: ...
@overload
def plot(
    result: IndVal,
    ax: AxesLike = ...,
    *,
    max_species: int = ...,
    group: Hashable = ...,
    picked_species: Hashable = ...,
    term: Hashable = ...,
    shuffled: int | None = ...,
    showing: int | None = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: SIMPER,
    ax: AxesLike = ...,
    *,
    pair: tuple[Hashable, Hashable] | None = ...,
    max_species: int = ...,
    term: Hashable = ...,
    shuffled: int | None = ...,
    showing: int | None = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: PRC,
    ax: AxesLike = ...,
    *,
    axis: int = ...,
    max_species: int = ...,
    term: Hashable = ...,
    shuffled: int | None = ...,
    showing: int | None = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: MantelCorrelogram, ax: AxesLike = ..., *, alpha: float = ..., **options: Unpack[FigureOptions]
) -> Figure: ...
@overload
def plot(
    result: PermutationTest,
    ax: AxesLike = ...,
    *,
    term: Hashable = ...,
    shuffled: int | None = ...,
    showing: int | None = ...,
    noise: Sequence[str] = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: Distances, ax: AxesLike = ..., *, pair: Sequence[Hashable] = ..., **options: Unpack[FigureOptions]
) -> Figure: ...
@overload
def plot(
    result: Procrustes,
    ax: AxesLike = ...,
    *,
    selected: Sequence[Hashable] = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: Dimensions,
    ax: AxesLike = ...,
    *,
    k: int | None = ...,
    selected: Sequence[Hashable] = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: ReciprocalAveraging,
    ax: AxesLike = ...,
    *,
    frame: int | None = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: CCAIterates,
    ax: AxesLike = ...,
    *,
    frame: int = ...,
    selected: Sequence[Hashable] = ...,
    picked_species: Hashable = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: MoranEigenvectors,
    ax: AxesLike = ...,
    *,
    vectors: Sequence[int] | None = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: ClusterTree,
    ax: AxesLike = ...,
    *,
    k: int | None = ...,
    level: float | None = ...,
    panels: ClusterPanel | Sequence[ClusterPanel] = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: HeatMap, ax: AxesLike = ..., *, scale: ColourScale = ..., **options: Unpack[FigureOptions]
) -> Figure: ...
@overload
def plot(
    result: Recovery,
    ax: AxesLike = ...,
    *,
    selected: Sequence[Hashable] = ...,
    landscape: Landscape | None = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: FunctionalTree,
    ax: AxesLike = ...,
    *,
    view: TreeView | Sequence[TreeView] = ...,
    level: int | None = ...,
    groups: ColumnValues | None = ...,
    performance: Hashable = ...,
    selected: Sequence[Hashable] = ...,
    picked: Hashable = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: Score,
    ax: AxesLike = ...,
    *,
    view: TreeView | Sequence[TreeView] = ...,
    performance: Hashable = ...,
    selected: Sequence[Hashable] = ...,
    picked: Hashable = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: Influence,
    ax: AxesLike = ...,
    *,
    level: int | None = ...,
    index: AgreementIndex | None = ...,
    without: Hashable = ...,
    most: int = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: Robustness,
    ax: AxesLike = ...,
    *,
    level: int | None = ...,
    index: AgreementIndex | None = ...,
    view: Literal["agreement", "pairs"] | None = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: Partition,
    ax: AxesLike = ...,
    *,
    text_size: float = ...,
    colours: Sequence[str] = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
@overload
def plot(
    result: Audit | CrossValidation | GroupCounts | Selection | Silhouette | Step,
    ax: AxesLike = ...,
    **options: Unpack[FigureOptions],
) -> Figure: ...
def plot(
    result: Result | Distances,
    ax: AxesLike = None,
    *,
    size: tuple[int, int] | None = None,
    caption: bool = True,
    width_mm: float | None = None,
    font_size: float | None = None,
    panel_letters: bool | str | Sequence[str] = False,
    **options: object,
) -> Figure:
    """Draw any result as a matplotlib figure.

    Parameters
    ----------
    result : result or Distances
        What any of ordilab's methods returned.
    ax : Axes or sequence of Axes, optional
        Existing axes, one for each panel; a single one gets the first panel. No caption is drawn.
    size : (int, int), optional
        The size of each panel, in pixels at 96 to the inch.
    caption : bool, default True
        Whether to print the sentences on how to read the figure.
    width_mm : float, optional
        The width of the whole figure, such as 85 or 174. Panels that would be too narrow are stacked.
    font_size : float, optional
        The base font size in points. By default, ``rcParams["font.size"]``.
    panel_letters : bool, str or sequence of str, default False
        True labels the panels (a), (b), ... One letter starts the series. A list is used as it is.
    **options
        The options of this kind of result, listed under Notes. A widget's ``code()`` writes them for the
        view that it shows.

    Returns
    -------
    matplotlib.figure.Figure
        The figure, which pyplot does not manage. Save it with ``figure.savefig("name.pdf")``.

    Raises
    ------
    DataError
        If ``result`` is a table and not a result, or an option is unknown or invalid.

    See Also
    --------
    explore : The same view as a widget.

    Notes
    -----
    Every ordination, and the results of ``permanova``, ``envfit``, ``fit_surface``, ``kmeans`` and ``pam``,
    take the options of the map:

    - ``env``: the variables that other options name, joined by site label.
    - ``axes``, ``flip``, ``zoom``, ``limits``: which two axes, their directions, and the part to show.
    - ``scaling`` (1, 2 or 3) and ``site_scores`` ("sites" or "lc"): which scores.
    - ``show_sites``, ``show_species``, ``show_variables``, ``max_species``: what to draw.
    - ``labels``, ``italic_species``, ``abbreviate_species``, ``title``: the text.
    - ``colour_by``, ``marker_by``, ``palette``, ``outline``: groups and gradients among the sites.
    - ``fitted``: variables to overlay, as ``envfit`` fits them.
    - ``surface``: a variable, a species or a result of ``fit_surface`` to draw as contours.
    - ``selected``, ``selected_species``, ``picked_species``, ``picked_arrow``: what to highlight.

    Other options depend on the method that gave the result:

    - ``pca``: ``panels`` ("biplot", "scree", "loadings", "projection") and ``loadings_axis``.
    - ``ca``, ``pcoa``: ``eigenvalues`` adds their bar chart; for PCoA, ``magnified`` enlarges small ones.
    - ``dca``: ``stage`` ("map", "ca", "segments", "subtracted", "detrended" or "rescaled"). ``flattened``
      lists the segments to detrend at the stage "segments", and ``truth`` holds the true site positions.
    - ``nmds``: ``view`` ("map", "shepard", "sites" or "starts").
    - ``cca``, ``rda``, ``dbrda``: ``panels`` ("triplot", "inertia", "selection", "projection"), and
      ``describe`` ("sites" or "species") for the selection panel.
    - Permutation tests: ``term`` names the row of the table whose null distribution to draw. ``shuffled=50``
      limits that histogram to the first 50 permutations. ``showing=3`` adds a panel that compares the
      observed statistic with that of permutation 3. ``anova`` also has ``noise``.
    - ``envfit``, ``permanova``: ``panels`` ("map", "r2"). For ``envfit``, ``max_p`` is the largest p-value of
      a variable on the map.
    - ``indval``: ``max_species`` per group, or one ``group``; ``picked_species`` adds a panel of one species.
    - ``simper``: ``pair``, two groups, and ``max_species`` per pair.
    - ``prc``: ``axis`` and ``max_species``, the number of species weights.
    - ``fit_surface``: ``arrow`` adds the linear fit; ``smoothness`` adds the cross-validation panel.
    - ``mantel_correlogram``: ``alpha``, the significance level.
    - ``dbmem``: ``vectors``, the eigenvectors to map, counted from 1.
    - ``cluster_sites``: ``panels`` ("dendrogram", "fusion_levels", "cophenetic"), and ``k`` or ``level``
      for a cut.
    - ``order_heat_map``: ``scale`` ("linear" or "sqrt"), the colour scale.
    - ``iterate_cca``: ``frame``, the step to draw, ``selected`` and ``picked_species``.
    - ``distance``: ``pair``, two sites to highlight.
    - ``procrustes``, ``nmds_dimensions`` (also ``k``), ``recover_gradients`` (also ``landscape``):
      ``selected``.
    - ``reciprocal_averaging``: ``frame``, the step to draw.
    - ``fclust``: ``view`` ("tree", "motifs", "fit", "components", "levels"), ``level`` or ``groups``,
      ``performance``, ``selected`` and ``picked``.
    - ``influence`` (also ``without`` and ``most``), ``robustness`` (also ``view``): ``level`` and ``index``.
    - ``varpart``: ``text_size`` and ``colours``.

    The results of ``silhouette`` and ``compare_group_counts`` have no options of their own.

    Examples
    --------
    >>> species, env = ol.datasets.dune()
    >>> figure = ol.plot(ol.ca(species), env=env, colour_by="Management", outline="hull", width_mm=174)
    >>> round(float(figure.get_figwidth()) * 25.4)
    174
    """
    return create_figure(
        get_scenes(result, **options),
        ax,
        size=size,
        caption=caption,
        width_mm=width_mm,
        font_size=font_size,
        panel_letters=panel_letters,
    )
