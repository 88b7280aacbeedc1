"""Time the kernel's share of opening a widget and of changing a setting. browser.py includes the painting."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, permutations

from harness import measure_seconds, print_header, print_row

import ordilab as ol
from ordilab import widgets
from ordilab.widgets.core.base import Explorer

SPECIES, ENV = ol.datasets.bryce()
LARGE = ol.datasets.simulate_gradients(2000, 300)[0]
SELECTIONS = [SPECIES.index[:20], SPECIES.index[20:60]]
# Every model is new, so that no result comes from the widget's cache.
MODELS = list(map(list, permutations(["elev", "slope", "av", "pos", "annrad", "grorad"], 4)))

type Changes = dict[str, Sequence[object]]  # the values that each setting cycles through


def build_cases() -> dict[str, tuple[Callable[[], Explorer], Changes]]:
    fit, nmds = ol.cca(SPECIES, ENV, "elev + slope + av"), ol.nmds(SPECIES)
    workbench = partial(ol.explore, SPECIES, ENV, terms=["elev"])
    transforms: Changes = {"transform": ["sqrt", "log1p"]}
    return {
        "PCAExplorer": (partial(widgets.PCAExplorer, SPECIES), {"scale": [True, False], **transforms}),
        "PCAExplorer, 2,000 sites": (partial(widgets.PCAExplorer, LARGE), transforms),
        "AxisRotation": (partial(widgets.AxisRotation, SPECIES), {"scale": [True, False]}),
        "AxisRotation, 2,000 sites": (partial(widgets.AxisRotation, LARGE), {"scale": [True, False]}),
        "CAExplorer": (partial(widgets.CAExplorer, SPECIES, ENV), {"axis": [4, 3]}),
        "DCAExplorer": (partial(widgets.DCAExplorer, SPECIES, ENV), {"segments": [20, 26]}),
        "PCoAExplorer, Cailliez": (
            partial(widgets.PCoAExplorer, SPECIES, ENV, correction="cailliez"),
            {"index": ["canberra", "kulczynski"]},
        ),
        "NMDSAnimation": (partial(widgets.NMDSAnimation, nmds.distances), {"seed": range(1, 9)}),
        "NMDSStarts": (partial(widgets.NMDSStarts, nmds), {"moving": range(1, 9)}),
        "NMDSExplorer": (partial(ol.explore, nmds), {"selected": SELECTIONS}),
        "NMDSDimensions": (partial(widgets.NMDSDimensions, ol.nmds_dimensions(SPECIES)), {"k": [3, 10]}),
        "KnownGradients": (widgets.KnownGradients, {"turnover": [12, 6]}),
        "SurfaceExplorer": (
            partial(widgets.SurfaceExplorer, ol.dca(SPECIES), ENV, surface="elev"),
            {"edf": [30, 40]},
        ),
        "ConstrainedExplorer": (partial(ol.explore, fit), {"terms": MODELS, "selected": SELECTIONS}),
        "ConstrainedExplorer, partition": (partial(ol.explore, fit, panel="partition"), {"terms": MODELS}),
        "Permutations": (partial(widgets.Permutations, ol.anova(fit)), {"noise": [24, 25]}),
        "PermutationDesigns": (partial(widgets.PermutationDesigns, surveys=2000), {"effect": [0.5, 1, 2]}),
        "SpreadOrLocation": (widgets.SpreadOrLocation, {"size_a": [60, 59], "surveys": [199, 200]}),
        "IndicatorSpecies": (
            partial(widgets.IndicatorSpecies, SPECIES, ENV["pos"]),
            {"selected": SELECTIONS},
        ),
        "Agglomeration": (partial(ol.explore, ol.cluster_sites(SPECIES)), {"k": [5, 6]}),
        **{
            f"Workbench, {method}": (partial(workbench, method=method, step="method"), transforms)
            for method in ("pca", "ca", "pcoa", "cca", "nmds")
        },
        "Workbench, tests": (
            partial(workbench, method="pcoa", step="tests"),
            {"colour_by": ["pos", "elev"], "tested": [["pos"], ["pos", "elev"]]},
        ),
        "Workbench, figure for print": (
            partial(workbench, method="pca", step="save"),
            {"width_mm": [120, 174]},
        ),
    }


def time_change(widget: Explorer, setting: str, values: Sequence[object]) -> float:
    next_values = cycle(values)
    duration = measure_seconds(lambda: widget.configure(**{setting: next(next_values)}), 2)
    if widget.error:
        raise SystemExit(f"{type(widget).__name__} failed when {setting} changed: {widget.error}")
    return duration


def time_widget(name: str, create_widget: Callable[[], Explorer], changes: Changes) -> None:
    print_row(f"{name}: opening", measure_seconds(lambda: create_widget().close(), 1))
    widget = create_widget()
    for setting, values in changes.items():
        print_row(f"{name}: `{setting}`", time_change(widget, setting, values))
    widget.close()


if __name__ == "__main__":
    print_header("Widgets in the kernel, on Bryce or on their own simulated data")
    for case_name, case in build_cases().items():
        time_widget(case_name, *case)
