import numpy as np
import pytest

import ordilab as ol
from ordilab.exceptions import Cause, collect_warnings
from tests.assertions import expect_error
from tests.io.readers.answers import get_choices

PAIRS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]
SQUARE = ",A,B,C,D\nA,0,0.1,0.2,0.3\nB,0.1,0,0.4,0.5\nC,0.2,0.4,0,0.6\nD,0.3,0.5,0.6,0\n"
LAYOUTS = {
    "square": SQUARE,
    "no corner": SQUARE[1:],
    "title and semicolons": "title\n\n" + SQUARE.replace(",", ";").replace(".", ","),
    "columns reordered": ",B,A,C,D\nA,0.1,0,0.2,0.3\nB,0,0.1,0.4,0.5\nC,0.4,0.2,0,0.6\nD,0.5,0.3,0.6,0\n",
    "lower": ",A,B,C,D\nA,0\nB,0.1,0\nC,0.2,0.4,0\nD,0.3,0.5,0.6,0\n",
    "upper": ",A,B,C,D\nA,,0.1,0.2,0.3\nB,,,0.4,0.5\nC,,,,0.6\nD,,,,\n",
    "printed by R": "    A   B   C\nB 0.1\nC 0.2 0.4\nD 0.3 0.5 0.6\n",
    "PHYLIP lower": "4\nA\nB\t0.1\nC\t0.2\t0.4\nD\t0.3\t0.5\t0.6\n",
    "row labels only": SQUARE.split("\n", 1)[1],
    "column labels only": "A,B,C,D\n0,0.1,0.2,0.3\n0.1,0,0.4,0.5\n0.2,0.4,0,0.6\n0.3,0.5,0.6,0\n",
    "pairs": "from,to,d\nA,B,0.1\nA,C,0.2\nA,D,0.3\nC,B,0.4\nB,D,0.5\nC,D,0.6\n",
    "mothur columns": "A B 0.1\nA C 0.2\nA D 0.3\nC B 0.4\nB D 0.5\nC D 0.6\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("labels", ["ABCD", "7352"])
def test_every_layout_gives_the_same_distances(write_text, layout, labels):
    if layout == "column labels only":
        labels = "abcd"  # a first row of numbers is a row of distances
    d = ol.read_distances(write_text(LAYOUTS[layout].translate(str.maketrans("ABCD", labels))))
    assert d.labels.tolist() == list(labels)
    assert d.condensed.tolist() == PAIRS


@pytest.mark.parametrize(
    "text",
    [
        "0,0.1,0.2,0.3\n0.1,0,0.4,0.5\n0.2,0.4,0,0.6\n0.3,0.5,0.6,0\n",
        "0\n0.1,0\n0.2,0.4,0\n0.3,0.5,0.6,0\n",
        "0.1\n0.2,0.4\n0.3,0.5,0.6\n",
    ],
)
def test_unlabelled_sites_are_numbered_with_a_warning(write_text, text):
    with collect_warnings() as warnings:
        d = ol.read_distances(write_text(text))
    assert (d.condensed.tolist(), d.labels.tolist(), len(warnings)) == (PAIRS, list("1234"), 1)


def test_three_pairs_of_numbered_sites_are_no_matrix(write_text):
    assert ol.read_distances(write_text("1,2,0.1\n1,3,0.2\n2,3,0.3\n")).condensed.tolist() == PAIRS[:3]


def test_first_column_of_an_integer_triangle_is_a_question(write_text):
    path = write_text("1\n2,7\n3,8,9\n")
    assert get_choices(ol.read_distances, path) == [{"label_column": True}, {"label_column": False}]
    assert ol.read_distances(path, label_column=True).condensed.tolist() == [7, 8, 9]


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C\nA,1,0.9,0.8\nB,0.9,1,0.7\nC,0.8,0.7,1\n",
        "Similarity (0 to 100)\n\n,A,B,C\nA,,,\nB,90,,\nC,80,70,\n",
        "A,100\nB,90,100\nC,80,70,100\n",
    ],
)
def test_similarities_are_converted_on_request(write_text, text):
    first, _ = get_choices(ol.read_distances, write_text(text))
    assert ol.read_distances(write_text(text), **first).condensed.tolist() == [0.1, 0.2, 0.3]


def test_dissimilarity_heading_raises_no_question(write_text):
    text = LAYOUTS["pairs"].replace(",d\n", ",dissimilarity\n")
    assert ol.read_distances(write_text(text)).condensed.tolist() == PAIRS


def test_workbook_gives_the_same_ordination(tmp_path):
    d = ol.distance(ol.datasets.dune()[0])
    d.to_frame().to_excel(tmp_path / "d.xlsx")
    actual = ol.read_distances(tmp_path / "d.xlsx", index="Bray-Curtis", upper_bound=1)
    np.testing.assert_allclose(ol.pcoa(actual).scores(), ol.pcoa(d).scores(), atol=1e-10)


@pytest.mark.parametrize(
    ("text", "cause", "fields"),
    [
        (SQUARE.replace("A,0,0.1", "A,0,0.9"), Cause.INVALID_DISTANCES, {}),
        (SQUARE.replace("0.4", "NA"), Cause.MISSING_VALUES, {"labels": ["B", "C"]}),
        (SQUARE.replace("0.4", "far"), Cause.NON_NUMERIC_VALUES, {"labels": ["far"]}),
        (SQUARE.replace("D", "A"), Cause.DUPLICATE_LABELS, {"labels": ["A"]}),
        (LAYOUTS["pairs"] + "A,B,0.9\n", Cause.DUPLICATE_LABELS, {"labels": ["A", "B"]}),
        ("site,Poa,Carex\nA,1,0\nB,0,2\n", Cause.UNMATCHED_LABELS, {"labels": ["Poa", "Carex"]}),
    ],
)
def test_invalid_file_raises_an_error_with_the_labels(write_text, text, cause, fields):
    with expect_error(cause, **fields):
        ol.read_distances(write_text(text))


def format_triangle(square):
    return "\n".join(",".join([f"s{i}", *(f"{x:.3g}" for x in row[:i])]) for i, row in enumerate(square))


@pytest.mark.parametrize("scale", [1, 100])
def test_similarities_without_a_diagonal_lead_to_a_question(write_text, scale):
    expected = ol.distance(ol.datasets.dune()[0]).square()
    path = write_text(format_triangle(scale * (1 - expected)))
    assert get_choices(ol.read_distances, path)[0] == {"values": "similarities"}
    np.testing.assert_allclose(ol.read_distances(path, values="similarities").square(), expected, atol=1e-3)


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("index", ["bray", "jaccard", "euclidean"])
def test_distances_without_a_diagonal_are_read_with_a_note(write_text, index, power):
    path = write_text(format_triangle(ol.distance(ol.datasets.dune()[0], index).square() ** power))
    with collect_warnings() as warnings:
        assert "not similarities" in repr(ol.pcoa(ol.read_distances(path)))
    assert not warnings
    assert "not similarities" not in repr(ol.read_distances(path, values="distances"))
