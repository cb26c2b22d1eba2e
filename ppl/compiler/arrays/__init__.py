"""Arrays. None is a value of the graph: each read and each reduction becomes a formula."""

from ppl.compiler.arrays.base import Array, Computed, Slice
from ppl.compiler.arrays.filled import Filled
from ppl.compiler.arrays.lists import Items, Numbers, listed
from ppl.compiler.arrays.reductions import REDUCTIONS, Reduction
from ppl.compiler.arrays.runs import Run, is_pointwise
from ppl.compiler.arrays.sorting import sort

__all__ = [
    "REDUCTIONS",
    "Array",
    "Computed",
    "Filled",
    "Items",
    "Numbers",
    "Reduction",
    "Run",
    "Slice",
    "is_pointwise",
    "listed",
    "sort",
]
