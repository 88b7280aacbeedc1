"""Apply PERMANOVA and PERMDISP to simulated groups, to measure their error rates and power."""

from typing import NamedTuple

import pandas as pd

from ..._utils.arguments import validate_integer
from ..._utils.progress import track_progress
from ...datasets.groups import simulate_groups
from ..distance import distance
from .dispersion import Dispersion, dispersion
from .permanova import Permanova, permanova

SIGNIFICANCE_LEVEL = 0.05
MAX_SURVEYS = 10_000
_REPLICATE_PERMUTATIONS = 199


class GroupParameters(NamedTuple):
    """The arguments of ``simulate_groups`` that define the true groups."""

    sizes: tuple[int, int]
    shift: float
    spread: float


class Survey(NamedTuple):
    """One simulated species table, with its two tests."""

    species: pd.DataFrame
    permanova: Permanova
    dispersion: Dispersion

    @property
    def centroids(self) -> pd.DataFrame:
        """The mean of each species in each group."""
        return self.species.groupby(self.dispersion.groups).mean()

    @property
    def p_values(self) -> tuple[float, float]:
        """The p-values of PERMANOVA and of PERMDISP."""
        return float(self.permanova.table["p"].iloc[0]), float(self.dispersion.table["p"].iloc[0])


def simulate_survey(parameters: GroupParameters, seed: int, permutations: int = 999) -> Survey:
    """Draw one survey and test it by Euclidean distance."""
    species, env = simulate_groups(*parameters, seed=seed)
    d = distance(species, "euclidean")
    return Survey(
        species,
        permanova(d, env, permutations=permutations),
        dispersion(d, env["group"], permutations=permutations),
    )


def simulate_p_values(parameters: GroupParameters, survey_count: int) -> pd.DataFrame:
    """Return the p-values of both tests, with one row per independent survey."""
    validate_integer("surveys", survey_count, 0, MAX_SURVEYS)
    rows = [
        simulate_survey(parameters, seed, _REPLICATE_PERMUTATIONS).p_values
        for seed in track_progress(range(survey_count), "Repeating the survey")
    ]
    return pd.DataFrame(rows, columns=["PERMANOVA", "dispersion"], dtype=float)


def compute_rejection_rates(p_values: pd.DataFrame) -> pd.Series:
    """Return the proportion of significant surveys for each test, or NaN without surveys."""
    return (p_values <= SIGNIFICANCE_LEVEL).mean()
