"""The manual's examples for SciPy and scikit-learn run. They are marked `py`, so that the test of
all the other examples, which has SciPy as it comes, leaves them out."""

import re
from pathlib import Path

from scientific.worker import run_examples

PAGE = Path(__file__).parents[2] / "docs" / "ecosystem.md"


def test_the_examples_give_our_arrays(with_array_api):
    examples = re.findall(r"^```py\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    is_ours = with_array_api(run_examples, examples)
    assert all(is_ours[name] for name in ("spectra", "scores", "predicted"))
