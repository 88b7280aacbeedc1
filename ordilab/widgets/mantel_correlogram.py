"""A widget that links each class of a Mantel correlogram to its pairs of sites."""

from collections.abc import Sequence
from typing import Any, Unpack

import ipywidgets
import traitlets

from .._utils.formatting import format_count
from ..data.conversion import Table
from ..methods.inference.mantel_correlogram import MantelCorrelogram, mantel_correlogram
from ..plots.mantel_correlogram import build_correlogram_scene, build_decay_scene, highlight_class
from ..plots.permutation.formatting import format_p_value
from .core.base import Explorer, ExplorerSettings, Scenes
from .core.dispatch import create_widget
from .core.inputs import create_slider
from .core.layout import create_panel_row, create_row
from .core.scene_view import SceneView
from .core.settings import Changes, Settings
from .core.text import TextLabel

_MAX_SLIDER_CLASSES = 30


class CorrelogramSettings(ExplorerSettings, total=False):
    """The keyword arguments of ``CorrelogramExplorer``."""

    class_count: int
    distance_class: int


class CorrelogramExplorer(Explorer[MantelCorrelogram, None]):
    """Show a Mantel correlogram beside the pairs of sites in one of its classes.

    Parameters
    ----------
    correlogram : MantelCorrelogram
        The result of ``ol.mantel_correlogram``.
    class_count : int, optional
        The number of classes. Any other number than the result's gives classes of equal width.
    distance_class : int, default 1
        The class to highlight. If it was not tested, the nearest tested class is used.
    **settings
        The settings above and those of every widget, as keywords. Each is also a trait.

    Examples
    --------
    >>> fish, env = ol.datasets.doubs()
    >>> widget = ol.explore(ol.mantel_correlogram(ol.distance(fish, "euclidean"), env["dfs"]), class_count=4)
    >>> len(widget.result.breaks)
    5
    >>> widget.close()
    """

    class_count = traitlets.CInt()
    distance_class = traitlets.CInt(1)

    def __init__(self, correlogram: MantelCorrelogram, **settings: Unpack[CorrelogramSettings]) -> None:
        self._correlogram = correlogram
        settings.setdefault("class_count", len(correlogram.breaks) - 1)
        super().__init__(**settings)

    def compute(self, settings: Settings) -> MantelCorrelogram:
        given, design = self._correlogram, self._correlogram.shuffles
        if settings.class_count == len(given.breaks) - 1:
            return given
        arguments = (design.permutations, design.blocks, design.plots, design.seed)
        return mantel_correlogram(
            given.d, given.geographic, settings.class_count, given.method, given.cutoff, *arguments
        )

    def create_layout(self) -> Sequence[ipywidgets.Widget]:
        self.decay = SceneView(412, 360)
        self.classes = SceneView(412, 360, on_click=lambda _, number: self.configure(distance_class=number))
        self.caption = TextLabel(lines=3)
        slider = create_slider(self, "class_count", "Classes", 2, max(_MAX_SLIDER_CLASSES, self.class_count))
        return [create_row(slider), create_panel_row(self.decay, self.classes), self.caption]

    def render(self, output: MantelCorrelogram, changes: Changes) -> None:
        number = min(output.table.index.tolist(), key=lambda tested: abs(tested - self.distance_class))
        row, scene = output.table.loc[number], build_correlogram_scene(output)
        self.decay.show(build_decay_scene(output, number))
        self.classes.show(highlight_class(scene, output, number))
        self._description = (
            f"Class {number}: {format_count(int(row['pairs']), 'pair')}, r = {row['r']:z.3f}, "
            f"{format_p_value(row['adjusted_p'])} after adjustment"
        )
        text = f"{scene.caption} Click a square to see its pairs."
        if untested_count := len(output.breaks) - 1 - len(output.table):
            text += f" Classes not tested, for lack of pairs at some sites: {untested_count}."
        self.caption.set_text(text, lead=f"{self._description}.")

    def get_headline(self) -> str:
        return f"{self.output.title}. {self._description}"

    def get_scenes(self) -> Scenes:
        return [self.decay.scene, self.classes.scene]

    def code(self) -> str:
        """Return Python that reproduces the correlogram."""
        return f"correlogram = {self.output.build_call()}\nol.plot(correlogram)"


@create_widget.register
def create_correlogram_widget(
    result: MantelCorrelogram, env: Table | None = None, **settings: Any
) -> Explorer:
    return CorrelogramExplorer(result, **settings)
