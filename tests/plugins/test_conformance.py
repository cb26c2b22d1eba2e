"""Every built-in sampler, on every law that it offers to draw.

About 300 laws are tested for fit, so a correct tree fails for fewer than 1 seed in 3,000.
"""

import pytest

from ppl.planner.registry import Registry
from ppl.testing import assert_conforms


@pytest.mark.parametrize("name", Registry().providers("ppl_sampler"))
def test_sampler_conforms(name, registry):
    assert_conforms(name, registry)
