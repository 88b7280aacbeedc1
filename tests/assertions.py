"""Assertions shared by all tests."""

from contextlib import contextmanager

import pytest

import ordilab as ol
from ordilab.exceptions import DataError


@contextmanager
def expect_error(cause, **fields):
    """Assert that the block raises a ``DataError`` with this ``cause`` and these field values."""
    with pytest.raises(DataError) as caught:
        yield caught
    assert caught.value.cause is cause, caught.value
    assert {name: vars(caught.value)[name] for name in fields} == fields, caught.value


def assert_marked_wrong(name, answer, expected_text):
    """Assert that exercise ``name`` marks ``answer`` wrong, with ``expected_text`` in its message."""
    verdict = ol.check(name, answer)
    assert verdict.status == "wrong", verdict.message
    assert expected_text in verdict.message, verdict.message
