"""The public plugin API: all that a sampler, family or method needs from ppl."""

from ppl.distributions import (
    COUNT,
    FAMILIES,
    FINITE,
    NON_NEGATIVE,
    POSITIVE,
    PROBABILITY,
    WHOLE,
    Check,
    Family,
    Formulas,
    Law,
    exponential,
    family,
    placed,
)
from ppl.distributions.arguments import numbers
from ppl.distributions.components import combine, elements, running_totals, tabulate
from ppl.distributions.correlation import correlation, covariance
from ppl.distributions.counting import count_table, count_up, log_poisson
from ppl.distributions.joint import JointFamily
from ppl.distributions.normals import correlated_normals, standardised
from ppl.distributions.numerics.scores import smooth
from ppl.errors import ModelError
from ppl.graph.bounds import bounds
from ppl.graph.lanes import (
    GROUP,
    GROUP_SIZE,
    SAMPLE,
    given,
    mix,
    parameter,
    take_lanes,
)
from ppl.graph.logic import check
from ppl.graph.lookups import Rows, Stairs, Steps
from ppl.graph.loops import Loop, stored, total
from ppl.graph.model import Draw, Options, Statistic, Variable, variables_of
from ppl.graph.node import Node, Table, Value, apply, as_node, astype, number, special, view
from ppl.graph.point import Point
from ppl.graph.walk import rebuild
from ppl.planner.address import Address, Coordinates, independent
from ppl.planner.context import Context
from ppl.planner.methods import REPLICATES, Method, Region, Warp
from ppl.planner.offers import Decline, Guarantee, Offer
from ppl.planner.problem import DEFAULT_WITHIN, WORK_PER_SECOND, Problem, roots_of
from ppl.planner.space import Space

__all__ = [
    "COUNT",
    "DEFAULT_WITHIN",
    "FAMILIES",
    "FINITE",
    "GROUP",
    "GROUP_SIZE",
    "NON_NEGATIVE",
    "POSITIVE",
    "PROBABILITY",
    "REPLICATES",
    "SAMPLE",
    "WHOLE",
    "WORK_PER_SECOND",
    "Address",
    "Check",
    "Context",
    "Coordinates",
    "Decline",
    "Draw",
    "Family",
    "Formulas",
    "Guarantee",
    "JointFamily",
    "Law",
    "Loop",
    "Method",
    "ModelError",
    "Node",
    "Offer",
    "Options",
    "Point",
    "Problem",
    "Region",
    "Rows",
    "Space",
    "Stairs",
    "Statistic",
    "Steps",
    "Table",
    "Value",
    "Variable",
    "Warp",
    "apply",
    "as_node",
    "astype",
    "bounds",
    "check",
    "combine",
    "correlated_normals",
    "correlation",
    "count_table",
    "count_up",
    "covariance",
    "elements",
    "exponential",
    "family",
    "given",
    "independent",
    "log_poisson",
    "mix",
    "number",
    "numbers",
    "parameter",
    "placed",
    "rebuild",
    "roots_of",
    "running_totals",
    "smooth",
    "special",
    "standardised",
    "stored",
    "tabulate",
    "take_lanes",
    "total",
    "variables_of",
    "view",
]
