"""What ``functions.py`` times: each public function, with the same work in R and in scikit-bio.

The calls are source code, which sees the attributes of a ``Survey`` and the permutation count ``n``.
"""

from typing import NamedTuple

from surveys import MODEL


class Case(NamedTuple):
    call: str  # it begins with the public function that it times
    variant: str = ""
    r_call: str = ""
    skbio_call: str = ""
    permutations: tuple[int, int, int] | None = None  # for each size; fewer where a peer is slow
    slow_peers: tuple[str, ...] = ()  # left out on the large survey, where they need about 15 s or more

    @property
    def function(self) -> str:
        return self.call.removeprefix("ol.").partition("(")[0]

    @property
    def label(self) -> str:
        return f"`{self.function}`" + (f", {self.variant}" if self.variant else "")


EXEMPTIONS = {
    "nmds": "timed by nmds.py, over several seeds and with the stress",
    "nmds_dimensions": "calls nmds once for each number of dimensions",
    "recover_gradients": "calls pca, ca, dca, pcoa and nmds",
    "fclust": "timed by fclust.py, on experiments instead of surveys",
    "influence": "timed by fclust.py",
    "robustness": "timed by fclust.py",
    "load": "timed by fclust.py",
    "explore": "timed by widgets.py and browser.py",
    "check": "runs as part of the labs, which classroom.py times",
}

USUAL, FEW = (999, 999, 99), (999, 999, 19)
VARPART = "varpart(hellinger, ~ moisture + ph, ~ slope + habitat, data = env)"
SETS = "['moisture + ph', 'slope + habitat']"

TABLES_AND_DISTANCES = [
    Case("ol.read_species(paths['species'])", "CSV", "read.csv(paths$species, row.names = 1)"),
    Case("ol.read_env(paths['env'])", "CSV", "read.csv(paths$env, row.names = 1)"),
    Case("ol.read_distances(paths['distances'])", "CSV", "as.dist(read.csv(paths$distances, row.names = 1))"),
    Case("ol.audit(species, env)"),
    Case("ol.transform(species, 'hellinger')", "Hellinger", "decostand(species, 'hellinger')"),
    Case("ol.transform(species, 'wisconsin')", "Wisconsin", "wisconsin(species)"),
    Case(
        "ol.transform(species, 'clr', 1)",
        "centred log ratio",
        "decostand(species, 'clr', pseudocount = 1)",
        "pd.DataFrame(clr(species + 1), species.index, species.columns)",
    ),
    Case("ol.drop_rare(species, 5)", "", "labdsv::dropspc(species, 4)"),
    Case(
        "ol.rarefy(species, depth)",
        "",
        "rrarefy(species, depth)",
        "pd.DataFrame([subsample_counts(row, depth) for row in species.to_numpy()], species.index, "
        "species.columns)",
    ),
    Case(
        "ol.compute_diversity(species)",
        "",
        "{ s <- specnumber(species); h <- diversity(species); simpson <- diversity(species, 'simpson'); "
        "data.frame(s, h, simpson, 1 / (1 - simpson), h / log(s)) }",
        "[alpha_diversity(index, species) for index in ('sobs', 'shannon', 'simpson')]",
    ),
    Case("ol.distance(species)", "Bray-Curtis", "vegdist(species)", "beta_diversity('braycurtis', species)"),
    Case(
        "ol.distance(species, 'jaccard')",
        "Jaccard",
        "vegdist(species, 'jaccard', binary = TRUE)",
        "beta_diversity('jaccard', species)",
    ),
    Case(
        "ol.distance(species, 'euclidean')",
        "Euclidean",
        "vegdist(species, 'euclidean')",
        "beta_diversity('euclidean', species)",
    ),
    Case("ol.distance(species, 'canberra')", "Canberra", "vegdist(species, 'canberra')"),
    Case("ol.step_across(d)", "", "stepacross(d, trace = FALSE)", slow_peers=("R",)),
]

ORDINATION = [
    Case("ol.pca(hellinger)", "", "rda(hellinger)", "ordination.pca(hellinger)"),
    Case("ol.ca(species)", "", "cca(species)", "ordination.ca(species)"),
    Case("ol.dca(species)", "", "decorana(species)"),
    Case("ol.pcoa(d)", "all axes", "wcmdscale(d, eig = TRUE)", "ordination.pcoa(skbio_d)"),
    Case("ol.pcoa(d, k=3)", "three axes", "wcmdscale(d, k = 3)", "ordination.pcoa(skbio_d, dimensions=3)"),
    Case("ol.pcoa(d, 'lingoes')", "Lingoes", "wcmdscale(d, eig = TRUE, add = 'lingoes')"),
    Case(
        "ol.pcoa(d, 'cailliez')", "Cailliez", "wcmdscale(d, eig = TRUE, add = 'cailliez')", slow_peers=("R",)
    ),
    Case(
        f"ol.rda(hellinger, env, '{MODEL}')",
        "",
        f"rda(hellinger ~ {MODEL}, env)",
        "ordination.rda(hellinger, predictors)",
    ),
    Case(
        f"ol.cca(species, env, '{MODEL}')",
        "",
        f"cca(species ~ {MODEL}, env)",
        "ordination.cca(species, predictors)",
    ),
    Case(f"ol.dbrda(d, env, '{MODEL}')", "", f"dbrda(d ~ {MODEL}, env)"),
    Case(f"ol.iterate_cca(species, env, '{MODEL}')"),
    Case("ol.procrustes(points, other_points)", "", "procrustes(points, other_points)"),
    Case("ol.dbmem(xy)", "", "adespatial::dbmem(xy)"),
    Case(f"ol.varpart(hellinger, env, {SETS}, permutations=0)", "two sets, no tests", VARPART),
    Case(
        "ol.varpart(hellinger, env, ['moisture', 'ph', 'slope', 'habitat'], permutations=0)",
        "four sets, no tests",
        "varpart(hellinger, ~ moisture, ~ ph, ~ slope, ~ habitat, data = env)",
    ),
    Case(
        "ol.fit_surface(points, env['moisture'], permutations=0)",
        "Gaussian",
        "ordisurf(points, env$moisture, plot = FALSE)",
    ),
    Case(
        "ol.fit_surface(points, presence, family='binomial', permutations=0)",
        "binomial",
        "ordisurf(points, env$presence, family = binomial, plot = FALSE)",
    ),
    Case("ol.plot(cca_fit).draw_without_rendering()", "CCA"),
]

TESTS = [
    Case("ol.anova(cca_fit, permutations=n)", "CCA", "anova(cca_fit, permutations = n)", permutations=USUAL),
    Case(
        "ol.anova(rda_fit, 'margin', permutations=n)",
        "RDA by margin",
        "anova(rda_fit, by = 'margin', permutations = n)",
        permutations=USUAL,
    ),
    Case(
        "ol.anova(cca_fit, 'axis', permutations=n)",
        "CCA by axis",
        "anova(cca_fit, by = 'axis', permutations = n)",
        permutations=(999, 199, 19),
    ),
    Case(
        f"ol.step(cca_start, '{MODEL}', permutations=n)",
        "three candidates",
        f"add1(cca_start, ~ {MODEL}, test = 'permutation', permutations = n)",
        permutations=USUAL,
    ),
    Case(
        f"ol.varpart(hellinger, env, {SETS}, permutations=n)",
        "two sets",
        f"{{ {VARPART}; "
        "anova(rda(hellinger ~ moisture + ph + Condition(slope + habitat), env), permutations = n); "
        "anova(rda(hellinger ~ slope + habitat + Condition(moisture + ph), env), permutations = n) }",
        permutations=USUAL,
    ),
    Case(
        "ol.prc(hellinger, env, 'dose', 'visit', plots='plot', permutations=n)",
        "whole plots",
        "anova(prc(hellinger, env$dose, env$visit), first = TRUE, "
        "permutations = how(plots = Plots(env$plot, 'free'), within = Within('none'), nperm = n))",
        permutations=(199, 199, 19),
    ),
    Case(
        "ol.permanova(d, env, ['habitat'], permutations=n)",
        "one factor",
        "adonis2(d ~ habitat, env, permutations = n)",
        "distance.permanova(skbio_d, groups, permutations=n)",
        USUAL,
    ),
    Case(
        f"ol.permanova(d, env, '{MODEL}', permutations=n)",
        "four terms",
        f"adonis2(d ~ {MODEL}, env, by = 'terms', permutations = n)",
        permutations=FEW,
    ),
    Case(
        "ol.permanova(d, env, 'visit', plots='plot', permutations=n)",
        "within plots",
        "adonis2(d ~ visit, env, permutations = how(blocks = env$plot, nperm = n))",
        permutations=FEW,
    ),
    Case(
        "ol.dispersion(d, groups, permutations=n)",
        "",
        "permutest(betadisper(d, groups), permutations = n)",
        "distance.permdisp(skbio_d, groups, permutations=n, dimensions=0)",
        (999, 199, 19),
    ),
    Case(
        "ol.anosim(d, groups, permutations=n)",
        "",
        "anosim(d, groups, permutations = n)",
        "distance.anosim(skbio_d, groups, permutations=n)",
        FEW,
    ),
    Case("ol.mrpp(d, groups, permutations=n)", "", "mrpp(d, groups, permutations = n)", permutations=USUAL),
    Case(
        "ol.simper(species, groups, permutations=n)",
        "",
        "simper(species, groups, permutations = n)",
        permutations=(999, 99, 19),
        slow_peers=("R",),
    ),
    Case(
        "ol.indval(species, groups, permutations=n)",
        "",
        "labdsv::indval(species, groups, numitr = n + 1)",
        permutations=USUAL,
    ),
    Case(
        "ol.envfit(pcoa_fit, env, ['moisture', 'ph', 'slope', 'habitat'], permutations=n)",
        "",
        "envfit(points, env[c('moisture', 'ph', 'slope', 'habitat')], permutations = n)",
        permutations=(999, 999, 999),
    ),
    Case(
        "ol.protest(points, other_points, permutations=n)",
        "",
        "protest(points, other_points, permutations = n)",
        permutations=(999, 999, 999),
    ),
    Case(
        "ol.mantel(d, moisture, permutations=n)",
        "",
        "mantel(d, moisture, permutations = n)",
        "distance.mantel(skbio_d, skbio_moisture, permutations=n, alternative='greater')",
        USUAL,
    ),
    Case(
        "ol.mantel(d, moisture, given=geographic, permutations=n)",
        "partial",
        "mantel.partial(d, moisture, geographic, permutations = n)",
        permutations=FEW,
    ),
    Case(
        "ol.mantel_correlogram(d, xy, permutations=n)",
        "",
        "mantel.correlog(d, XY = xy, nperm = n)",
        permutations=(999, 199, 19),
        slow_peers=("R",),
    ),
]

CLASSIFICATION = [
    Case("ol.cluster_sites(d)", "average", "hclust(d, 'average')", "upgma(skbio_d)"),
    Case("ol.cluster_sites(d, 'complete')", "complete", "hclust(d, 'complete')"),
    Case("ol.cluster_sites(d, 'ward')", "Ward", "hclust(d, 'ward.D2')"),
    Case(
        "ol.cluster_sites(d, 'flexible')",
        "flexible",
        "cluster::agnes(d, method = 'flexible', par.method = 0.625)",
    ),
    Case("ol.kmeans(hellinger, 6)", "6 groups, 100 starts", "kmeans(hellinger, 6, 100, 100)"),
    Case("ol.pam(d, 6)", "6 groups", "cluster::pam(d, 6)"),
    Case("ol.silhouette(d, groups)", "", "cluster::silhouette(as.integer(groups), d)"),
    Case(
        "ol.compare_group_counts(tree, 10)",
        "2 to 10 groups",
        "sapply(2:10, function(k) { cut <- cutree(tree, k); "
        "c(mean(cluster::silhouette(cut, d)[, 3]), cor(d, dist(cut) > 0)) })",
    ),
    Case("ol.tabulate_constancy(species, groups)", "", "labdsv::const(species, groups)"),
    Case("ol.order_heat_map(species, cca_fit)"),
]

CASES = {
    "Tables and distances": TABLES_AND_DISTANCES,
    "Ordination": ORDINATION,
    "Permutation tests": TESTS,
    "Classification": CLASSIFICATION,
}
