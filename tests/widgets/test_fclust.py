import re
import subprocess
import sys

import pandas as pd
import pytest

import ordilab as ol
from ordilab.widgets.core.tasks import use_threads
from tests.reference import assert_close
from tests.strategies import SPECIAL_CHARACTER_NAMES

OCCURRENCE, PERFORMANCE = ol.datasets.meadow()
TREE = ol.fclust(OCCURRENCE, PERFORMANCE)


def run_code(widget):
    namespace = {"ol": ol, **widget.inputs()}
    exec(widget.code(), namespace)
    return namespace


@pytest.fixture
def w():
    widget = ol.explore(TREE, groupings={"truth": ol.datasets.meadow_groups()})
    yield widget
    widget.close()


def test_the_slider_cuts_the_tree(w):
    r2, e = TREE.stats.loc[4, ["level_r2", "level_e"]]
    assert f"4 groups (the tree), unpruned R² {r2:.3f}, E {e:.3f} over 70 of 75 assemblages" in repr(w)
    for level, panel in [(1, "motifs"), (12, "fit"), (12, "motifs"), (3, "components")]:
        w.configure(level=level, panel=panel, performance="year2")
        assert (w.error, w.groups, len(w.board.bins)) == ("", TREE.groups(level).to_dict(), level)
        assert_close(w.score.r2, TREE.stats.loc[level, "level_r2"])


def test_manual_grouping_is_scored_and_retained(w):
    w.move("sp01", 4)
    manual_score = w.score
    assert (w.grouping, manual_score) == ("by hand", TREE.score(TREE.groups().to_dict() | {"sp01": 4}))
    assert "R² is lower and E is higher" in w.caption.text
    w.level = 2
    assert (w.grouping, w.score.n_groups) == ("the tree", 2)
    w.grouping = "by hand"
    assert (w.level, w.score) == (4, manual_score)
    w.move("sp02")
    assert (w.error, w.level, w.groups["sp02"]) == ("", 5, 5)


def test_move_from_a_named_grouping_does_not_change_it(w):
    w.grouping = "truth"
    assert w.score == TREE.score(ol.datasets.meadow_groups())
    w.move("sp01")
    assert (w.error, w.level, w.groupings["truth"]["sp01"]) == ("", 5, "B")
    assert run_code(w)["tree"] == TREE


def test_picked_component_selects_its_rows_until_the_selection_changes(w):
    w.picked = "sp06"
    assert w.selected == OCCURRENCE.index[OCCURRENCE["sp06"] == 1].tolist()
    w.level = 3
    assert "sp06 is in" in w.caption.text
    w.selected = ["p1"]
    assert (w.picked, w.selected) == (None, ["p1"])
    assert "selected=['p1']" in w.code()


def test_score_table_labels_pruned_and_unpruned_values(w):
    w.move("sp01", 4)
    text = " ".join(re.sub("<[^>]+>", " ", w.score_table.value).split())
    row = TREE.stats.loc[4]
    assert f"tree, pruned {row['r2']:.3f} {row['e']:.3f} 75/75" in text
    assert f"tree, unpruned {row['level_r2']:.3f} {row['level_e']:.3f} 70/75" in text
    assert f"yours, unpruned {w.score.r2:.3f} {w.score.e:.3f}" in text


def test_overlapping_moves_are_all_applied(w):
    with use_threads():
        w.move("sp01", 4)
        w.move("sp02", 2)
    w.wait_until_idle()
    assert w.groups == w.score.groups.to_dict() == TREE.groups().to_dict() | {"sp01": 4, "sp02": 2}


def test_configure_restores_earlier_settings(w):
    w.grouping = "truth"
    settings, expected = w.get_settings(), w.score
    w.level = 2
    w.configure(**settings)
    assert (w.error, w.grouping, w.score) == ("", "truth", expected)


def test_level_supersedes_a_pending_move(w):
    with use_threads():
        w.move("sp01", 4)
        w.level = 2
    w.wait_until_idle()
    assert (w.grouping, w.groups) == ("the tree", TREE.groups(2).to_dict())


def test_invalid_groups_show_an_error_and_preserve_the_manual_grouping(w):
    w.move("sp01", 4)
    w.groups = {"oak": 1}
    assert "'oak'" in w.error
    w.level = 2
    assert (w.error, w.score.n_groups) == ("", 2)
    w.grouping = "by hand"
    assert (w.error, w.groups["sp01"]) == ("", 4)


@pytest.mark.slow
def test_names_stay_text_and_the_code_draws_the_figure():
    occurrence = OCCURRENCE.set_axis([*SPECIAL_CHARACTER_NAMES, *OCCURRENCE.columns[5:]], axis=1)
    w = ol.explore(
        ol.fclust(occurrence, PERFORMANCE).score((SPECIAL_CHARACTER_NAMES * 3)[:12]), picked="<b>x</b>"
    )
    assert "<b>x" not in w.caption.value
    fit_code, plot_code = w.code().splitlines()
    namespace = {"ol": ol, **w.inputs()}
    exec(fit_code, namespace)
    assert eval(plot_code, namespace)._repr_png_() == w.figure()._repr_png_()


def test_a_cross_validation_adds_its_curve():
    w = ol.explore(TREE.cross_validate(folds=3))
    assert w.efficiency_view.scene.legend[-1].text == "refitted E"


@pytest.mark.slow
def test_permutations_widget_opens_in_a_fresh_interpreter():
    code = (
        "import ordilab as ol; test = ol.fclust(*ol.datasets.meadow()).permutation_test(5); "
        "assert not ol.widgets.Permutations(test).error"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_permutation_test_opens_in_the_shared_widget():
    test = TREE.permutation_test(5)
    w = ol.explore(test)
    w.shuffle_once()
    assert w.error == ""
    assert f"E of {TREE.e:.3f}" in w.caption.text
    assert run_code(w)["test"] == test


@pytest.mark.slow
def test_influence_follows_its_settings():
    w = ol.widgets.InfluenceExplorer(TREE)
    assert w.selected == [ol.influence(TREE).ranking().index[0]]
    w.configure(of="assemblages", index="rand", level=3)
    assert w.ranking.equals(ol.influence(TREE, "assemblages").ranking(3, "rand"))
    assert w.selected == [w.ranking.index[0]]
    w.selected = [w.ranking.index[-1]]
    item_layer = next(layer for layer in w.ranking_view.scene.layers if layer.key == "items")
    assert item_layer.ids[-1] == w.without == w.ranking.index[-1]
    w.configure(of="performances", level=7)
    assert (w.error, w.robustness.of, len(w.result.levels)) == ("", "performances", 7)
    namespace = run_code(w)
    assert (namespace["influence"], namespace["robustness"]) == (w.result, w.robustness)
    w.without = "year3"
    assert "no performance 'year3'" in w.error


@pytest.mark.parametrize(
    "test", [ol.influence(TREE, "performances"), ol.robustness(TREE, removed=[2], draws=2)]
)
def test_given_result_is_displayed_without_refitting(test):
    w = ol.explore(test)
    assert test is w.result or test is w.robustness


def test_the_smallest_tree_can_be_explored():
    tree = ol.fclust([[1, 0], [0, 1], [1, 1]], [1, 2, 4])
    for w in (ol.explore(tree), ol.widgets.InfluenceExplorer(tree)):
        assert (w.error, len(w.figure().axes)) == ("", 4)


def test_groups_as_a_series_are_never_compared_with_a_dict(monkeypatch):
    compared_types = []
    compare = pd.Series.__eq__
    monkeypatch.setattr(pd.Series, "__eq__", lambda a, b: compared_types.append(type(b)) or compare(a, b))
    widget = ol.explore(TREE, groups=TREE.groups(2))
    widget.groups = TREE.groups(3)
    assert widget.score.n_groups == 3
    assert dict not in compared_types
