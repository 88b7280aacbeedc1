"""Simulate the surveys on which the public functions are timed, with the same inputs in Python and R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from skbio import DistanceMatrix

import ordilab as ol

SHAPES = {"small": (30, 50), "medium": (200, 120), "large": (1500, 200)}  # sites and species
MODEL = "moisture + ph + slope + habitat"
VISIT_COUNT = 5

_R_INPUTS = """
for (name in c("cluster", "labdsv", "adespatial", "mgcv")) suppressMessages(loadNamespace(name))
d <- vegdist(species)
geographic <- dist(xy)
moisture <- dist(env["moisture"])
hellinger <- decostand(species, "hellinger")
groups <- env$habitat
tree <- hclust(d, "average")
cca_fit <- cca(species ~ moisture + ph + slope + habitat, env)
rda_fit <- rda(hellinger ~ moisture + ph + slope + habitat, env)
cca_start <- cca(species ~ moisture, env)
points <- as.matrix(points)
other_points <- as.matrix(other_points)
depth <- min(rowSums(species))
"""


class Survey:
    """Sparse counts along two gradients. The attributes have the names of the variables in ``_R_INPUTS``."""

    def __init__(self, site_count: int, species_count: int, seed: int, directory: Path) -> None:
        species, gradients = ol.datasets.simulate_gradients(
            site_count, species_count, turnover=(7, 4), noise=0.9, effort=60, seed=seed
        )
        rng = np.random.default_rng(seed)
        sites = pd.Index([f"site{number}" for number in range(site_count)], name="site")
        order = rng.permutation(site_count)
        self.species = species.iloc[order].loc[:, species.any()].set_axis(sites).astype(int)
        self.gradients = gradients.iloc[order].set_axis(sites)
        first, second = (self.gradients.to_numpy() + rng.normal(0, 0.8, (site_count, 2))).T
        plots, visits = np.divmod(np.arange(site_count), VISIT_COUNT)
        variables = {
            "moisture": first.round(2),
            "ph": second.round(2),
            "slope": rng.gamma(2, 5, site_count).round(1),
            "habitat": pd.qcut(first + second, 4, labels=["bog", "fen", "heath", "wood"]).astype(str),
            "plot": [f"plot{plot}" for plot in plots],
            "visit": [f"visit{visit}" for visit in visits],
            "dose": np.where(plots % 2, "treated", "control"),
        }
        self.env = pd.DataFrame(variables, sites)
        self.groups = self.env["habitat"]
        self.xy = pd.DataFrame(rng.uniform(0, 1000, (site_count, 2)), sites, ["x", "y"])
        self.d = ol.distance(self.species)
        self.geographic = ol.distance(self.xy, "euclidean")
        self.moisture = ol.distance(self.env[["moisture"]], "euclidean")
        self.hellinger = ol.transform(self.species, "hellinger")
        self.tree = ol.cluster_sites(self.d)
        self.cca_fit = ol.cca(self.species, self.env, MODEL)
        self.rda_fit = ol.rda(self.hellinger, self.env, MODEL)
        self.cca_start = ol.cca(self.species, self.env, "moisture")
        self.pcoa_fit = ol.pcoa(self.d, k=2)
        self.points = self.pcoa_fit.scores()
        self.other_points = ol.pca(self.hellinger).scores().iloc[:, :2]
        self.depth = int(self.species.sum(axis=1).min())
        self.presence = (self.species.iloc[:, self.species.shape[1] // 2] > 0).astype(int)

        self.square = self.d.to_frame()
        self.predictors = pd.DataFrame(self.cca_fit.design.matrix, sites)
        self.skbio_d = DistanceMatrix(self.d.square(), sites)
        self.skbio_moisture = DistanceMatrix(self.moisture.square(), sites)
        self.paths = {name: directory / f"{name}.csv" for name in ("species", "env", "distances")}
        self.species.to_csv(self.paths["species"])
        self.env.to_csv(self.paths["env"])
        self.square.round(5).to_csv(self.paths["distances"])

    def build_r_inputs(self) -> str:
        paths = ", ".join(f"{name} = {json.dumps(str(path))}" for name, path in self.paths.items())
        return f"{_R_INPUTS}paths <- list({paths})"

    def get_r_tables(self) -> dict[str, pd.DataFrame]:
        env = self.env.assign(presence=self.presence)
        points = {"points": self.points, "other_points": self.other_points}
        return {"species": self.species, "env": env, "xy": self.xy, **points}
