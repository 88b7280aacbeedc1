import pytest

import ordilab as ol
from ordilab.plots.core.scene import Bars


def test_default_is_a_false_positive_and_code_reproduces_the_survey():
    widget = ol.widgets.SpreadOrLocation()
    assert "same centre" in widget.caption.text
    assert "PERMANOVA is significant" in widget.caption.text
    widget.configure(shift=0.5, spread=2.0, size_b=11, seed=9)
    namespace = {"ol": ol, **widget.inputs()}
    exec(widget.code(), namespace)
    assert namespace["test"].table.equals(widget.result.table)
    assert namespace["dispersion"].table.equals(widget.dispersion.table)
    assert len(widget.figure().axes) == 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("parameters", "explanation", "permanova", "dispersion"),
    [
        ({"spread": 1.0}, "false positive in 5%", (0.01, 0.1), (0.01, 0.1)),
        ({"spread": 1.0, "shift": 1.5}, "its power", (0.8, 1), (0.01, 0.1)),
        ({}, "more common than 5%", (0.3, 0.6), (0.9, 1)),
        ({"size_a": 24, "size_b": 24}, "hardly affects", (0.01, 0.1), (0.9, 1)),
        ({"size_a": 8, "size_b": 40}, "become rare", (0, 0.01), (0.9, 1)),
    ],
)
def test_rejection_rates_agree_with_the_caption(parameters, explanation, permanova, dispersion):
    widget = ol.widgets.SpreadOrLocation(surveys=120, **parameters)
    assert explanation in widget.caption.text
    (bars,) = (layer for layer in widget.rate_view.scene.layers if isinstance(layer, Bars))
    for rate, (low, high) in zip(bars.end, (permanova, dispersion), strict=True):
        assert low <= rate <= high


def test_repeats_are_reset_when_the_groups_change():
    widget = ol.widgets.SpreadOrLocation(surveys=3, selected=["A1", "B8"])
    widget.draw_new_survey()
    assert len(widget.repeats) == 3
    widget.size_b = 5
    assert (len(widget.repeats), widget.selected, widget.error) == (0, ["A1"], "")
    widget.spread = 99.0
    assert "from 0 to 6" in widget.error


def test_default_survey_without_a_difference_is_clearly_not_significant():
    widget = ol.widgets.SpreadOrLocation(spread=1.0, size_a=24, size_b=24)
    assert min(widget.output.p_values) > 0.2
    assert "spread" not in widget.caption.text + widget.get_headline()
