"""Running blocks, merging them, and turning their totals into intervals that hold."""

from ppl.estimation.draws import draws, inputs
from ppl.estimation.engine import run
from ppl.estimation.explain import Explanation, check, explain

__all__ = ["Explanation", "check", "draws", "explain", "inputs", "run"]
