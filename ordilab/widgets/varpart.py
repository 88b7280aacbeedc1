"""Open the result of ``ol.varpart``: as the explorer of its full model, or as a Venn diagram of its sets."""

from collections.abc import Sequence
from typing import Any, Unpack

import ipywidgets
import pandas as pd

from ..data.labels import require_indices
from ..exceptions import Cause, DataError
from ..methods.inference.varpart import Partition, varpart
from ..plots.varpart import ALL_SET_COLOURS, SET_COLOURS, add_region_tooltips, build_venn_scene
from .constrained.explorer import ConstrainedExplorer, get_permutation_settings
from .core.base import Explorer, ExplorerSettings, Scenes
from .core.dispatch import create_widget
from .core.inputs import create_checkbox
from .core.layout import WIDTH, create_row
from .core.scene_view import SceneView
from .core.settings import Changes, LabelList, Settings
from .core.text import TextLabel


class PartitionSettings(ExplorerSettings, total=False):
    """The keyword arguments of ``PartitionDiagram``."""

    omitted_sets: Sequence[str]


class PartitionDiagram(Explorer[Partition, None]):
    """Show a variation partitioning, and what the other sets gain when one is left out.

    Parameters
    ----------
    partition : Partition
        The result of ``ol.varpart``. Its permutations are used again for every selection of sets.
    omitted_sets : list of str
        The names of the sets to leave out. At least two sets must remain.
    **settings
        The setting above and those of every widget, as keywords. Each is also a trait.

    Examples
    --------
    >>> partition = ol.varpart(*ol.datasets.dune(), ["A1", "Moisture", "Use", "Manure"], permutations=0)
    >>> widget = ol.explore(partition, omitted_sets=["Use"])
    >>> len(widget.result.regions)
    7
    >>> widget.close()
    """

    omitted_sets = LabelList()

    def __init__(self, partition: Partition, **settings: Unpack[PartitionSettings]) -> None:
        self._partition, self._sets = partition, dict(partition.sets)
        super().__init__(**settings)

    def compute(self, settings: Settings) -> Partition:
        if not settings.omitted_sets:
            return self._partition
        require_indices(pd.Index(list(self._sets)), settings.omitted_sets, "set")
        sets = {name: terms for name, terms in self._sets.items() if name not in settings.omitted_sets}
        if len(sets) < 2:
            raise DataError("Tick at least two sets.", Cause.INVALID_ARGUMENT, argument="omitted_sets")
        design = self._partition.shuffles
        fit = self._partition.fit
        return varpart(fit, None, sets, None, design.permutations, design.blocks, design.plots, design.seed)

    def create_layout(self) -> Sequence[ipywidgets.Widget]:
        self.checkboxes = {name: create_checkbox(name, name not in self.omitted_sets) for name in self._sets}
        for name, checkbox in self.checkboxes.items():
            checkbox.observe(lambda change, name=name: self._set_included(name, change.new), "value")
        self.diagram, self.caption = SceneView(WIDTH, 440), TextLabel(lines=2)
        return [create_row(TextLabel("Sets"), *self.checkboxes.values()), self.diagram, self.caption]

    def render(self, output: Partition, changes: Changes) -> None:
        for name, checkbox in self.checkboxes.items():
            checkbox.value = name not in self.omitted_sets
        colours = dict(zip(self._sets, ALL_SET_COLOURS, strict=False))
        scene = build_venn_scene(output, colours=[colours[name] for name, _ in output.sets])
        self.diagram.show(add_region_tooltips(scene, output))
        self.caption.set_text(
            f"{scene.caption} Point at a number to name its sets. "
            "Untick a set to see which others take over its overlaps.",
            lead=f"{output.title}, on {len(output.env)} sites.",
        )

    def get_headline(self) -> str:
        return f"{self.output.title}; residual {self.output.fractions['Residual']:.1%}"

    def get_scenes(self) -> Scenes:
        return self.diagram.scene

    def code(self) -> str:
        """Return Python that reproduces the diagram."""
        return f"partition = {self.output.build_call()}\nol.plot(partition)"

    def _set_included(self, name: str, is_included: bool) -> None:
        if is_included == (name in self.omitted_sets):
            others = [other for other in self.omitted_sets if other != name]
            self.omitted_sets = others if is_included else [*others, name]


@create_widget.register
def create_partition_widget(result: Partition, env: pd.DataFrame | None = None, **settings: Any) -> Explorer:
    # The explorer of the full model takes up to three sets, and a number of permutations.
    if len(result.sets) > len(SET_COLOURS) or isinstance(result.shuffles.permutations, str):
        return PartitionDiagram(result, **settings)
    sets = {name: [term.name for term in terms] for name, terms in result.parse_sets().items()}
    defaults: dict[str, Any] = {"sets": sets, "panel": "partition"}
    defaults |= get_permutation_settings(result.shuffles)
    return ConstrainedExplorer(result.fit, env, **defaults | settings)
