import pytest

import ppl
from ppl.planner.problem import problems


@pytest.fixture
def problem_of():
    """What a method is told about a model's first query."""

    def build(text, **options):
        model = ppl.compile(text, **options)
        return next(problems(model.graph, model.registry, seed=1))[0]

    return build
