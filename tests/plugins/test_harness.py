"""The harness must fail a sampler for each thing that can be wrong with one, and for no other."""

from types import SimpleNamespace

import numpy as np
import pytest

from ppl.graph.lanes import SAMPLE, partner
from ppl.plugin import FAMILIES, POSITIVE, Formulas, Guarantee, Offer, astype, exponential, family
from ppl.testing import Registry, assert_conforms, check_plugin

EXPONENTIAL = FAMILIES["Exponential"](1)


def inverted(context):
    return exponential(context.uniform())


def retried(context):
    return context.retry(lambda context: (context.uniform().u < 0.9, inverted(context)))


def generated(context):
    return context.generate(lambda rng, size: rng.exponential(size=size))


def unseeded(context):
    return context.generate(lambda rng, size: np.random.default_rng().exponential(size=size))


def self_seeded(context):
    return context.generate(lambda rng, size: np.random.default_rng(1).exponential(size=size))


def twins(context):
    x = inverted(context)
    return np.where(astype(SAMPLE, "float64") % 2 == 0, x, partner(x))


def failed(plugin, laws=None):
    findings = check_plugin("mine", Registry(extra={"mine": plugin}), laws)
    return {finding.check for finding in findings if not finding.passed}


@pytest.mark.parametrize(
    ("draw", "claims", "checks"),
    [
        (inverted, Guarantee.INVERSION, set()),
        (retried, Guarantee.NONE, set()),
        (generated, Guarantee.NONE, set()),
        (lambda c: 1.03 * inverted(c), Guarantee.NONE, {"fit"}),
        (lambda c: np.minimum(inverted(c), 8), Guarantee.NONE, {"fit"}),
        (twins, Guarantee.NONE, {"fit"}),
        (lambda c: inverted(c) - 2e-5, Guarantee.NONE, {"support", "extreme uniforms"}),
        (lambda c: -np.log(c.uniform().u + 1 - 1), Guarantee.NONE, {"extreme uniforms"}),
        (unseeded, Guarantee.NONE, {"repeats"}),
        (lambda c: -np.log(c.uniform().u), Guarantee.MONOTONE, {"monotone"}),
        (lambda c: 2 * np.minimum(inverted(c), inverted(c)), Guarantee.INVERSION, {"one uniform"}),
        (retried, Guarantee.FIXED_UNIFORMS, {"fixed uniforms"}),
        (generated, Guarantee.INVERSION, {"monotone", "one uniform", "fixed uniforms"}),
    ],
)
def test_each_fault_fails_its_own_check(draw, claims, checks):
    plugin = SimpleNamespace(ppl_sampler=lambda law: Offer(draw, 50, claims))
    assert failed(plugin, [EXPONENTIAL]) == checks


def test_a_generator_that_ignores_the_seed_is_caught():
    plugin = SimpleNamespace(ppl_sampler=lambda law: Offer(self_seeded, 50))
    assert "repeats" in failed(plugin, [EXPONENTIAL])


def test_randomness_while_tracing_is_caught():
    def draw(context):
        return inverted(context) * (1 + 1e-9 * np.random.default_rng().random())

    plugin = SimpleNamespace(ppl_sampler=lambda law: Offer(draw, 50))
    assert failed(plugin, [EXPONENTIAL]) == {"repeats"}


def test_a_sampler_that_ignores_truncation_is_caught():
    def ppl_sampler(law):
        if law.family.name == "Exponential":
            return Offer(lambda context: inverted(context) / law.parameters["rate"], 50)
        return None

    registry = Registry(extra={"mine": SimpleNamespace(ppl_sampler=ppl_sampler)})
    with pytest.raises(AssertionError) as caught:
        assert_conforms("mine", registry)
    assert all("truncated" in line for line in str(caught.value).splitlines())


def test_a_sampler_that_offers_nothing_does_not_pass():
    assert failed(SimpleNamespace(ppl_sampler=lambda law: None)) == {"coverage"}


def test_an_unknown_plugin_gets_a_suggestion(registry):
    with pytest.raises(ValueError, match="did you mean `alias`"):
        check_plugin("alais", registry)


class Waiting(Formulas):
    rate: float
    support = 0.0, np.inf

    def logpdf(self, x):
        return np.log(self.rate) - self.rate * x

    def cdf(self, x):
        return -np.expm1(-self.rate * x)

    def sf(self, x):
        return np.exp(-self.rate * x)

    def quantile(self, point):
        return exponential(point) / self.rate

    def moments(self):
        return 1 / self.rate, 1 / self.rate


@pytest.mark.parametrize(
    ("formulas", "checks"),
    [
        ({}, set()),
        ({"logpdf": lambda self, x: -self.rate * x}, {"density"}),
        ({"sf": lambda self, x: 1 - self.cdf(x)}, {"quantile"}),
        (
            {"quantile": lambda self, point: exponential(point) * self.rate},
            {"quantile", "fit", "moments"},
        ),
        ({"moments": lambda self: (1 / self.rate, 1 / self.rate**2)}, {"moments"}),
    ],
)
def test_a_familys_formulas_must_agree(formulas, checks):
    mine = family(rate=POSITIVE)(type("Mine", (Waiting,), formulas))
    assert failed(SimpleNamespace(ppl_families=lambda: [mine]), [mine(2)]) == checks
