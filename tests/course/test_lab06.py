import pytest

from tests.assertions import assert_marked_wrong
from tests.methods.fclust.experiments import load_experiment


@pytest.mark.parametrize(
    ("name", "answer", "expected_text"),
    [
        ("06-odd-one", "lupin", "species' code"),
        ("06-odd-one", "liaas", "Another species raises it more"),
        ("06-next-year", 0.797, "their training data"),
        ("06-next-year", 0.633, "fitted to 2006"),
        ("06-firm", 1, "a deeper one"),
        ("06-firm", 4, "is only"),
        ("06-firm", 9, "from 1 to 4"),
    ],
)
def test_known_mistake_gets_specific_message(name, answer, expected_text):
    load_experiment("cedar_creek")
    assert_marked_wrong(name, answer, expected_text)
