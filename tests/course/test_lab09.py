import pytest

import ordilab as ol
from tests.assertions import assert_marked_wrong

species = ol.datasets.doubs()[0].drop("8")
d = ol.distance(species, "chord")
groups, matrix = ol.cluster_sites(d, "ward").cut(4), d.to_frame()
pairs = matrix.loc[["2", "3", "7"], ["4", "6"]].to_numpy()
means = matrix["15"].drop("15").groupby(groups).mean()
a, b, pooled = means[2], means[1], matrix["15"][groups != 2].mean()
group_means, totals = species["Teso"].groupby(groups).mean(), species["Teso"].groupby(groups).sum()


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("09-average", pairs.min(), "single linkage"),
        ("09-average", pairs.max(), "complete linkage"),
        ("09-average", pairs.sum(), "the sum"),
        ("09-average", pairs.sum() / 5, "number of sites"),
        ("09-average", 9, "six dissimilarities"),
        ("09-silhouette", (a - b) / a, "sign"),
        ("09-silhouette", b - a, "larger of the two"),
        ("09-silhouette", (b - a * 6 / 7) / max(a * 6 / 7, b), "itself"),
        ("09-silhouette", (pooled - a) / pooled, "pools"),
        ("09-indval", group_means[2] / group_means.sum(), "specificity alone"),
        ("09-indval", 5 / 7, "fidelity alone"),
        ("09-indval", 100 * group_means[2] / group_means.sum() * 5 / 7, "percentage"),
        ("09-indval", totals[2] / totals.sum() * 5 / 7, "totals"),
        ("09-evidence", "a", "Another dissimilarity"),
        ("09-evidence", "b", "Both methods"),
        ("09-evidence", "yes", "one letter"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_known_mistake_gets_specific_message(name, answer, expected_text):
    assert_marked_wrong(name, answer, expected_text)


def test_rounded_answers_are_accepted():
    assert ol.check("09-average", round(pairs.mean(), 2))
    assert ol.check("09-silhouette", -0.16)
    assert ol.check("09-indval", 0.54)
    assert ol.check("09-evidence", " C")
