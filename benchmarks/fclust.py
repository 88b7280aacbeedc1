"""Time functional clustering against functClust's recorded times, on large experiments, and in widgets."""

import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path

from harness import measure_seconds, print_header, print_row

import ordilab as ol

# Seconds that functClust 0.1.6 took on the same kind of machine. It is not run here.
RECORDED_FIT_SECONDS, RECORDED_INFLUENCE_SECONDS = 2.7, 19.0


def benchmark_cedar_creek() -> None:
    occurrence, biomass = ol.datasets.cedar_creek()
    tree, peer = ol.fclust(occurrence, biomass), "functClust, as recorded"
    print_header("Functional clustering of Cedar Creek: 16 species, 69 assemblages, 3 years")
    print_row(
        "fclust", measure_seconds(partial(ol.fclust, occurrence, biomass)), {peer: RECORDED_FIT_SECONDS}
    )
    run_influence = partial(ol.influence, tree, "components")
    print_row(
        "influence of components, 4 levels",
        measure_seconds(run_influence),
        {peer: RECORDED_INFLUENCE_SECONDS},
    )
    print_row(
        "the same, all 15 levels",
        measure_seconds(partial(run_influence, levels=15)),
        {peer: RECORDED_INFLUENCE_SECONDS},
    )
    print_row(
        "influence of assemblages, 69 refits", measure_seconds(partial(ol.influence, tree, "assemblages"))
    )
    print_row("robustness, 680 refits", measure_seconds(partial(ol.robustness, tree), 1))
    print_row("cross-validation, 69 refits", measure_seconds(tree.cross_validate, 3))
    print_row("permutation test, 999 refits", measure_seconds(tree.permutation_test, 1))
    with tempfile.TemporaryDirectory() as directory:
        tree.save(path := Path(directory, "tree.json"))
        print_row("load", measure_seconds(partial(ol.load, path)))

    print_header("The widgets of functional clustering, on Cedar Creek")
    print_row("TreeExplorer: construction", measure_seconds(lambda: ol.explore(tree).close(), 3))
    explorer, levels, groups = ol.explore(tree), cycle([16, 3]), cycle([3, 1])
    print_row(
        "TreeExplorer: the slider, between 3 and 16",
        measure_seconds(lambda: explorer.configure(level=next(levels)), 6),
    )
    explorer.level = 4
    print_row("TreeExplorer: moving a species", measure_seconds(lambda: explorer.move("Petpu", next(groups))))
    print_row(
        "InfluenceExplorer: construction",
        measure_seconds(lambda: ol.widgets.InfluenceExplorer(tree).close(), 3),
    )
    unused_explorers = iter([ol.widgets.InfluenceExplorer(tree) for _ in range(9)])
    print_row(
        "InfluenceExplorer: first switch to plots",
        measure_seconds(lambda: next(unused_explorers).configure(of="assemblages"), 2),
    )


def benchmark_simulation(n_components: int, n_assemblages: int, max_richness: int) -> None:
    occurrence, performance, _ = ol.datasets.simulate_experiment(
        n_components, 5, n_assemblages, 3, max_richness=max_richness
    )
    print_header(
        f"{n_components} components, {n_assemblages:,} assemblages of up to {max_richness}, 3 performances"
    )
    for method in ("divisive", "agglomerative"):
        print_row(
            f"fclust, {method}",
            measure_seconds(partial(ol.fclust, occurrence, performance, method=method), 1),
        )


if __name__ == "__main__":
    benchmark_cedar_creek()
    benchmark_simulation(60, 1000, max_richness=10)
    benchmark_simulation(60, 1000, max_richness=60)
