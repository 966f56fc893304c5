"""The files that are made from the code say what it does."""

import pytest

from generated import ROOT, TEXTS


@pytest.mark.no_device
@pytest.mark.parametrize("name", TEXTS)
def test_it_is_current(name):
    assert (ROOT / name).read_text() == TEXTS[name](), "run: python tests/generated.py"
