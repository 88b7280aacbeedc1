"""What a reader assumed is shown in step 1, and a menu corrects it."""

import pytest

import ordilab as ol
from tests.widgets.workbench.helpers import get_text, select_option

pytestmark = pytest.mark.slow


def test_menu_leaves_out_a_site_variable(tmp_path):
    (path := tmp_path / "species.csv").write_text(
        "site,Poa,Feuchte,Carex,Salix\nA,0,3,2,1\nB,4,2,0,0\nC,1,4,3,0\nD,2,1,7,2\n"
    )
    bench = ol.explore()
    bench.load("species", path)
    assert "never absent" in get_text(bench)
    select_option(bench, "Not a species", "Feuchte")
    select_option(bench, "Not a species", "Salix")
    assert bench.data.species.columns.tolist() == ["Poa", "Carex"]
    reopened = ol.widgets.Workbench(bench.save_project(tmp_path / "project.ordilab.json"))
    assert reopened.data.species.columns.tolist() == ["Poa", "Carex"]
    assert "drop=('Feuchte', 'Salix')" in reopened.code()
    select_option(bench, "Not a species", "none")
    assert bench.data.species.shape[1] == 4


def test_menu_converts_similarities(tmp_path):
    (path := tmp_path / "matrix.csv").write_text("A\nB,0.6\nC,0.7,0.8\n")
    bench = ol.explore()
    bench.load("distances", path)
    assert "not similarities" in get_text(bench)
    select_option(bench, "Numbers are", "similarities")
    assert bench.data.distances.condensed.tolist() == [0.4, 0.3, 0.2]
