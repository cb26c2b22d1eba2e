"""The public plugin API: all that a sampler, family or method needs from ppl."""

from ppl.distributions import Family, Law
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
from ppl.graph.node import Node, Table, Value, apply, astype, fma, number, special
from ppl.graph.point import Point
from ppl.planner.address import Address, Coordinates, independent
from ppl.planner.context import Context
from ppl.planner.methods import REPLICATES, Method, Region, Warp
from ppl.planner.offers import Decline, Guarantee, Offer
from ppl.planner.problem import Problem, roots_of

__all__ = [
    "GROUP",
    "GROUP_SIZE",
    "REPLICATES",
    "SAMPLE",
    "Address",
    "Context",
    "Coordinates",
    "Decline",
    "Draw",
    "Family",
    "Guarantee",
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
    "astype",
    "check",
    "fma",
    "independent",
    "mix",
    "number",
    "parameter",
    "roots_of",
    "special",
    "stored",
    "take_lanes",
    "total",
]
