import pytest

import ppl


@pytest.fixture
def answer():
    """The first result of a model."""
    return lambda text, seed=1, **options: next(iter(ppl.compile(text).run(seed=seed, **options)))


@pytest.fixture
def near():
    """Within 2.5 half-widths, which is 4.9 standard errors: one false alarm in a million."""

    def check(number, truth):
        reach = max(number.high - number.value, number.value - number.low)
        return abs(number.value - truth) <= 2.5 * reach

    return check
