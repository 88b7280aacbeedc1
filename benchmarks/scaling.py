"""Time wide tables beside vegan, and measure time and peak memory of the costliest work on 2,000 sites."""

import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from harness import measure_r_seconds, measure_seconds, print_header, print_row
from skbio.stats import ordination

import ordilab as ol


def time_wide_table() -> None:
    species = ol.datasets.simulate_gradients(60, 20_000, effort=50_000)[0]
    species = species.loc[:, species.any()]
    print_header(f"60 sites by {species.shape[1]:,} taxa")
    time_vegan = partial(measure_r_seconds, setup="y <- as.matrix(y)", repeats=3, y=species)
    # scikit-bio's PCA builds a taxa-by-taxa matrix, so it is left out.
    print_row("`pca`", measure_seconds(partial(ol.pca, species)), {"vegan": time_vegan("rda(y)")})
    peers = {"vegan": time_vegan("cca(y)"), "scikit-bio": measure_seconds(partial(ordination.ca, species), 3)}
    print_row("`ca`", measure_seconds(partial(ol.ca, species)), peers)


def measure_many_sites() -> None:
    species = ol.datasets.simulate_gradients(2000, 100, turnover=(8, 4))[0]
    groups = pd.Series(np.random.default_rng(7).permutation(len(species)) % 5, species.index, name="group")
    d = ol.distance(species)
    tree = ol.cluster_sites(d)
    cases = {
        "`anosim`": partial(ol.anosim, d, groups),
        "`mrpp`": partial(ol.mrpp, d, groups),
        "`simper`": partial(ol.simper, species, groups),
        "`indval`": partial(ol.indval, species, groups),
        "`dispersion`, pairwise": partial(ol.dispersion, d, groups, pairwise=True),
        "optimal leaf order": lambda: replace(tree).leaf_order,  # a copy has no cached order
        "heat map of the matrix": lambda: ol.plot(ol.order_heat_map(d, tree)).draw_without_rendering(),
    }
    print_header("2,000 sites by 100 species, in 5 groups, with 999 permutations")
    for name, work in cases.items():
        tracemalloc.start()
        work()
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()  # tracing slows allocation, so the timing is a separate run
        print_row(f"{name} (peak {peak_bytes / 1e6:.0f} MB)", measure_seconds(work, 1, 0.5))


if __name__ == "__main__":
    time_wide_table()
    measure_many_sites()
