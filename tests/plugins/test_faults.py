"""A plugin that is faulty or blocked is named, and harms only the models that need it."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import ppl
from ppl.backend import evaluate
from ppl.planner.choice import choose
from ppl.planner.lowering import trace
from ppl.planner.registry import Registry
from ppl.plugin import FAMILIES, ModelError, Offer

NORMAL = FAMILIES["Normal"](0, 1)
OFFERS_NOTHING = "def ppl_sampler(law): pass"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a one-module package, as pip would, and returns a registry that sees it."""

    def run(source, name="mine"):
        (tmp_path / "faulty_plugin.py").write_text(source)
        info = tmp_path / "faulty-2.5.dist-info"
        info.mkdir()
        (info / "METADATA").write_text("Name: faulty\nVersion: 2.5\n")
        (info / "entry_points.txt").write_text(f"[ppl]\n{name} = faulty_plugin\n")
        monkeypatch.syspath_prepend(tmp_path)
        return Registry()

    yield run
    sys.modules.pop("faulty_plugin", None)


def test_a_plugin_is_known_by_package_and_version(install):
    info = install(OFFERS_NOTHING).plugins["mine"]
    assert (info.package, info.version) == ("faulty", "2.5")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import absent_module", "absent_module"),
        ("def broken(:", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("def ppl_samplr(law): pass", "did you mean `ppl_sampler`"),
        ("def sampler(law): pass", "none of the hooks"),
        ("def ppl_sampler(distribution): pass", "distribution"),
        ("def ppl_families(): return 1 / 0", "ZeroDivisionError"),
        ("def ppl_families(): return ['Normal']", "not a Family"),
        ("from ppl.plugin import *\nppl_families = lambda: [FAMILIES['F']]", "already a family"),
    ],
)
def test_a_plugin_that_cannot_load_is_left_out(install, source, message):
    registry = install(source)
    assert message in registry.faults["mine"]
    assert choose(registry, NORMAL).name == "inverse"
    with pytest.raises(ModelError, match="plugin `mine`"):
        registry.require("ppl_sampler", "mine")


def test_a_repeated_name_does_not_displace_a_built_in(install):
    registry = install(OFFERS_NOTHING, name="inverse")
    assert "repeats the name" in registry.faults["inverse (faulty)"]
    assert choose(registry, NORMAL).name == "inverse"


@pytest.mark.parametrize(
    "hook",
    [lambda law: 1 / 0, lambda law: sys.exit(1), lambda law: 5, lambda law: Offer(print, np.nan)],
)
def test_a_bad_answer_is_passed_over_with_a_note(hook):
    choice = choose(Registry(extra={"mine": SimpleNamespace(ppl_sampler=hook)}), NORMAL)
    assert choice.name == "inverse"
    assert "plugin `mine`" in choice.note


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda context: 1 / 0, "ZeroDivisionError"),
        (lambda context: 1 if context.uniform().u < 0.5 else 0, "np.where"),
        (lambda context: np.zeros(3), "one number"),
        (lambda context: context.uniform(), "one number"),
        (lambda context: context.draw(NORMAL), "keeps asking"),
        (lambda context: context.generate(lambda rng, size: 1 / 0), "ZeroDivisionError"),
        (lambda context: context.generate(lambda rng, size: np.zeros((size, 2))), "shape"),
    ],
)
def test_a_bad_draw_is_an_error_that_names_the_plugin(draw, message):
    registry = Registry(extra={"mine": SimpleNamespace(ppl_sampler=lambda law: Offer(draw, 1))})
    with pytest.raises(ModelError, match=f"plugin `mine`.*{message}"):
        evaluate([trace(registry, NORMAL, "mine")], {"seed": np.uint64(1)}, 64)


def test_starting_imports_no_heavy_library():
    code = "import sys, ppl.planner.registry as r; r.Registry(); print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


NEEDS = {
    "alias": "a ~ Discrete([0, 2], [1, 1]) via alias",
    "box_muller": "b ~ Normal(1, 1) via box_muller",
    "copula": "c ~ Normal(1, 1); c2 ~ Normal(0, 1); couple c, c2 with GaussianCopula(0.5)",
    "multivariate": "(m, m2) ~ MultiNormal([1, 0], [[1, 0], [0, 1]])",
    "rejection": "r ~ Beta(2, 2, 0, 2) via rejection",
}


@pytest.mark.parametrize("blocked", sorted(Registry().plugins))
def test_blocking_one_plugin_leaves_the_rest_working(blocked):
    def run(names):
        lines = [NEEDS[name] for name in names]
        lines += ["s ~ LogNormal(0, 0.1); g ~ Gamma(s, s); n ~ Poisson(g); k ~ Binomial(n, 0.5)"]
        lines += [f"estimate E[2 * k + {' + '.join(name[0] for name in names)}] samples 8000"]
        return ppl.compile("\n".join(lines), no_plugins=[blocked]).run(seed=1)

    if blocked in NEEDS:
        with pytest.raises(ModelError):
            run([blocked])
    # Only `inverse` draws the uniform that rejection proposes.
    lost = {blocked, "rejection"} if blocked == "inverse" else {blocked}
    kept = [name for name in NEEDS if name not in lost]
    (result,) = run(kept)
    assert abs(result.value - (1 + len(kept))) < 6 * result.stderr < 1
