"""Time NMDS against vegan's metaMDS, and count how often each finds the lowest known stress."""

import statistics
import sys
import warnings

import numpy as np
import pandas as pd
from harness import evaluate_in_r, measure_seconds

import ordilab as ol

START_COUNT = 21  # metaMDS adds one start from PCoA to its 20
SAME_STRESS_RATIO = 1.0002

METAMDS = """
d <- vegdist(y)
t(sapply(seq_len({seed_count}), function(seed) {{
  run <- function() {{ set.seed(seed); fit <<- metaMDS(d, try = 20, trymax = 20, trace = 0) }}
  c(seconds(run, 1), fit$stress)
}}))
"""


def simulate_survey(site_count):
    species, _ = ol.datasets.simulate_gradients(site_count, 80, turnover=(5, 4), noise=0.8, seed=site_count)
    return species


def load_surveys():
    surveys = {
        name: getattr(ol.datasets, name)()[0] for name in ("dune", "vare", "estuary", "pyrifos", "bryce")
    }
    surveys["doubs"] = ol.datasets.doubs()[0].loc[lambda table: table.sum(axis=1) > 0]
    return surveys


def print_timings():
    """Print medians over the seeds."""
    simulated = [("simulated", simulate_survey(count)) for count in (20, 40, 70, 300, 800, 1200)]
    print("| data | sites | ordilab time | vegan time | speed-up | ordilab stress | vegan stress |")
    print("|---|---|---|---|---|---|---|")
    for name, species in sorted([*load_surveys().items(), *simulated], key=lambda item: len(item[1])):
        d, seeds = ol.distance(species), range(9 if len(species) < 200 else 1)
        stress = statistics.median(ol.nmds(d, starts=START_COUNT, seed=seed).stress for seed in seeds)
        duration = statistics.median(
            measure_seconds(lambda d=d, seed=seed: ol.nmds(d, starts=START_COUNT, seed=seed), 1)
            for seed in seeds
        )
        vegan_runs = evaluate_in_r(METAMDS.format(seed_count=len(seeds)), y=species)
        vegan_duration, vegan_stress = np.median(vegan_runs, axis=0)
        print(
            f"| {name} | {len(species):,} | {duration * 1000:,.0f} ms | {vegan_duration * 1000:,.0f} ms "
            f"| {vegan_duration / duration:.1f}× | {stress:.5f} | {vegan_stress:.5f} |",
            flush=True,
        )


def print_success_rates(problem_count=48, seed_count=8):
    """Print how often each search finds the lowest stress of all three, on random subsets of sites."""
    rng, surveys, rows = np.random.default_rng(2027), list(load_surveys().values()), []
    for index in range(problem_count):
        survey = surveys[index % len(surveys)]
        species = survey.sample(int(rng.integers(15, min(len(survey), 80) + 1)), random_state=rng)
        d = ol.distance(species)
        stresses = {
            name: [
                ol.nmds(d, starts=START_COUNT, seed=seed, stop_early=flag).stress
                for seed in range(seed_count)
            ]
            for name, flag in (("ordilab", True), ("ordilab, `stop_early=False`", False))
        }
        stresses["vegan"] = evaluate_in_r(
            f"sapply(1:{seed_count}, function(seed) {{ set.seed(seed); "
            "suppressWarnings(metaMDS(vegdist(y), try = 20, trymax = 20, trace = 0))$stress })",
            y=species,
        )
        table = pd.DataFrame(stresses)
        if (lowest := table.min(axis=None)) > 0.002:  # a degenerate problem has no meaningful best stress
            rows.append(table <= SAME_STRESS_RATIO * lowest)
    successes = pd.concat(rows)
    print(f"\n| search | lowest stress found, of {len(successes)} |\n|---|---|")
    for name, column in successes.items():
        print(f"| {name} | {column.sum()} ({column.mean():.0%}) |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", ol.DataWarning)
    for part in sys.argv[1:] or ("timings", "success"):
        {"timings": print_timings, "success": print_success_rates}[part]()
