"""A control variate: a quantity of known mean, whose error is regressed out of the estimate."""

from ppl.plugin import Decline, Method, ModelError, Node, Options, Problem


def ppl_method(problem: Problem, options: Options | None) -> Method | Decline:
    if options is None:
        return Decline("needs a quantity whose mean is known, so it runs only when named")
    arguments = [*options.args, *options.kwargs.values()]
    if len(arguments) != 2 or set(options.kwargs) - {"mean"} or options.proposals:
        raise ModelError(
            "`control` takes a quantity and its exact mean", hint="write `control(u^2, mean=1/3)`"
        )
    quantity, mean = arguments
    if not isinstance(quantity, Node):
        raise ModelError("a control must be one number that varies between samples")
    if not isinstance(mean, float) or not abs(mean) < float("inf"):
        raise ModelError("a control's `mean` must be a finite constant")
    return Method(controls=(quantity - mean,))
