"""Independent samples: the yardstick that every other method's gain is measured by."""

from ppl.plugin import Decline, Method, Options, Problem, independent


def ppl_method(problem: Problem, options: Options | None) -> Method | Decline:
    if options and options.given:
        return Decline("it takes no arguments")
    return Method(bid=1, reason="independent samples suit any model", points=independent)
