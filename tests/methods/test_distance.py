import pickle
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

import ordilab as ol
from ordilab.exceptions import Cause
from ordilab.methods.distance import INDICES, IndexName
from tests.assertions import expect_error
from tests.reference import assert_close, load_reference
from tests.strategies import communities

VEGAN = load_reference("basics")
FIVE_SITES = ol.datasets.five_sites()


def compute_distance(table, index):
    return ol.distance(table, index, pseudocount=1 if index == "aitchison" else None)


@pytest.mark.parametrize("index", VEGAN["distances"])
def test_matches_vegan(index):
    assert_close(compute_distance(VEGAN["table"], index).condensed, VEGAN["distances"][index])


@pytest.mark.parametrize(
    ("index", "value"), [("euclidean", 16.431677), ("bray", 0.6666667), ("hellinger", 0.8423744)]
)
def test_first_pair_matches_the_tutorial(index, value):
    assert ol.distance(FIVE_SITES, index).to_frame().loc["Site1", "Site2"] == pytest.approx(value, abs=5e-7)


@pytest.mark.parametrize("index", VEGAN["with_idle_species"])
def test_species_that_are_absent_or_constant_count_as_in_vegan(index):
    table = np.column_stack([VEGAN["table"], np.tile([0, 3], (9, 1))])
    assert_close(compute_distance(table, index).condensed, VEGAN["with_idle_species"][index])


@given(communities(), st.sampled_from(sorted(INDICES.keys() - {"mahalanobis"})))
def test_identical_sites_are_at_zero_and_values_are_bounded(species, index):
    species.iloc[1] = species.iloc[0]
    d = compute_distance(species, index)
    assert d.condensed[0] == pytest.approx(0, abs=1e-12)
    assert 0 <= d.condensed.min() <= d.condensed.max() <= (d.upper_bound or np.inf) + 1e-12


@given(communities())
def test_jaccard_ignores_abundance(species):
    assert_close(ol.distance(species, "jaccard").condensed, ol.distance(species**2, "jaccard").condensed)


def test_step_across_equals_vegan():
    d = ol.distance(ol.datasets.ten_sites())
    assert_close(ol.step_across(d).condensed, VEGAN["stepped"]["bound"])
    assert_close(ol.step_across(d, too_long=0.7).condensed, VEGAN["stepped"]["short"])


def test_step_across_rejects_disconnected_sites():
    with expect_error(Cause.DISCONNECTED_SITES, sites=["Site5"]):
        ol.step_across(ol.distance(FIVE_SITES.loc[["Site1", "Site1", "Site5"]].set_axis(["a", "b", "Site5"])))


def test_user_matrix_is_aligned_by_label_and_immutable():
    square = ol.distance(FIVE_SITES).to_frame()
    d = pickle.loads(pickle.dumps(ol.Distances(square.iloc[:, ::-1])))
    assert_close(d.to_frame(), square)
    with pytest.raises(ValueError, match="read-only"):
        d.condensed[0] = 0


@pytest.mark.parametrize(
    ("table", "cause", "fields"),
    [
        (ol.datasets.doubs()[0], Cause.EMPTY_SITES, {"sites": ["8"]}),
        (FIVE_SITES - FIVE_SITES.mean(), Cause.NEGATIVE_VALUES, {}),
        (ol.distance(FIVE_SITES).to_frame(), Cause.WRONG_TYPE, {}),
        (FIVE_SITES.rename({"Site2": "Site1"}), Cause.DUPLICATE_LABELS, {"labels": ["Site1"]}),
        (np.ones((10_001, 2)), Cause.SIZE_LIMIT, {}),
    ],
)
def test_invalid_table_is_rejected(table, cause, fields):
    with expect_error(cause, **fields):
        ol.distance(table)


@pytest.mark.parametrize(
    ("matrix", "cause", "labels"),
    [
        (FIVE_SITES, Cause.WRONG_SHAPE, []),
        (1 - ol.distance(FIVE_SITES).to_frame(), Cause.INVALID_DISTANCES, ["Site1", "Site1"]),
        ([[0, 1], [1.0001, 0]], Cause.INVALID_DISTANCES, [0, 1]),
        ([[0, -1e-4, 1], [-1e-4, 0, 1], [1, 1, 0]], Cause.INVALID_DISTANCES, [0, 1]),
    ],
)
def test_invalid_matrix_is_rejected(matrix, cause, labels):
    with expect_error(cause, labels=labels):
        ol.Distances(matrix)


def test_round_off_is_accepted_and_removed():
    expected = ol.distance(FIVE_SITES).square()
    expected[0, 1] = expected[1, 0] = 0
    matrix = expected.astype(np.float32)
    matrix[0, 1], matrix[2, 2] = -2e-16, -2e-16
    matrix[0, 4] = np.nextafter(matrix[0, 4], np.float32(2))
    d = ol.Distances(matrix)
    assert d.condensed[0] == 0
    assert_close(d.square(), expected, 1e-7)


def test_literal_type_lists_every_index():
    assert set(get_args(IndexName.__value__)) == set(INDICES)


@pytest.mark.parametrize("unit", [1, 0.1, 2.0**50])
def test_bray_curtis_of_many_sites_keeps_every_bit_so_that_ties_stay_tied(unit):
    abundances = unit * ol.datasets.simulate_gradients(120, 30, seed=1)[0].to_numpy()
    np.testing.assert_array_equal(ol.distance(abundances).condensed, pdist(abundances.copy(), "braycurtis"))
