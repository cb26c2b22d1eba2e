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
from ppl.distributions.counting import count_up, log_poisson
from ppl.distributions.joint import JointFamily
from ppl.distributions.normals import correlated_normals, standardised
from ppl.errors import ModelError
from ppl.graph.lanes import (
    GROUP,
    GROUP_SIZE,
    SAMPLE,
    mix,
    parameter,
    take_lanes,
)
from ppl.graph.logic import check
from ppl.graph.loops import Loop, stored, total
from ppl.graph.model import Draw, Options, Statistic, Variable
from ppl.graph.node import Node, Table, Value, apply, as_node, astype, fma, number, special, view
from ppl.graph.point import Point
from ppl.planner.address import Address, Coordinates, independent
from ppl.planner.context import Context
from ppl.planner.methods import REPLICATES, Method, Region, Warp
from ppl.planner.offers import Decline, Guarantee, Offer
from ppl.planner.problem import Problem, roots_of

__all__ = [
    "COUNT",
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
    "Statistic",
    "Table",
    "Value",
    "Variable",
    "Warp",
    "apply",
    "as_node",
    "astype",
    "check",
    "combine",
    "correlated_normals",
    "correlation",
    "count_up",
    "covariance",
    "elements",
    "exponential",
    "family",
    "fma",
    "independent",
    "log_poisson",
    "mix",
    "number",
    "numbers",
    "parameter",
    "placed",
    "roots_of",
    "running_totals",
    "special",
    "standardised",
    "stored",
    "tabulate",
    "take_lanes",
    "total",
    "view",
]
