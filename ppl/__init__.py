"""ppl: a small language for Monte Carlo questions.

`load` or `compile` gives a `Model`, and `Model.run` gives `Results`.
"""

from typing import TYPE_CHECKING, Any

from ppl.version import __version__

if TYPE_CHECKING:
    from ppl.api import Model, Results, compile, load
    from ppl.errors import ModelError

__all__ = ["Model", "ModelError", "Results", "__version__", "compile", "load"]


def __getattr__(name: str) -> Any:
    # Importing on first use keeps `ppl --version` quick, and plugins light.
    if name not in __all__:
        raise AttributeError(f"module 'ppl' has no attribute {name!r}")
    import importlib

    return getattr(
        importlib.import_module("ppl.errors" if name == "ModelError" else "ppl.api"), name
    )


def __dir__() -> list[str]:
    return __all__
