"""The results of one run, together."""

from __future__ import annotations

import dataclasses
import json
import math
import os
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ppl.errors import did_you_mean
from ppl.estimation.results import Estimate, Input, Result
from ppl.graph.model import Graph
from ppl.output import tables, terminal
from ppl.output.files import whole_file
from ppl.version import __version__

FORMAT = 1


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """`results["price"]` is one result, and `results["price", "lean"]` the same in a scenario.

    A position also works as a key, and iterating gives every result in order.
    """

    results: list[Result]
    inputs: list[Input]
    seed: int
    graph: Graph
    settings: Mapping[str, str | float]
    samples: int | None
    no_plugins: tuple[str, ...]

    @property
    def ok(self) -> bool:
        """Whether every interval holds at its stated level."""
        return all(result.status == "ok" for result in self.results)

    @property
    def versions(self) -> dict[str, str]:
        """What a seed's digits depend on, beside the plugins that each result names."""
        loaded: dict[str, str] = {
            name: sys.modules[name].__version__
            for name in ("numpy", "scipy", "llvmlite")
            if name in sys.modules
        }
        return {"ppl": __version__, "python": sys.version.split()[0], **loaded}

    def __getitem__(self, key: str | tuple[str, str | None] | int) -> Any:
        # Any, because the kind of result, and so its fields, depend on the model's text.
        if isinstance(key, int):
            return self.results[key]
        label, scenario = key if isinstance(key, tuple) else (key, None)
        labelled = {r.scenario: r for r in reversed(self.results) if r.label == label}
        if not labelled:
            labels = list(dict.fromkeys(result.label for result in self.results))
            hint = did_you_mean(label, labels) or f"the labels are {labels}"
            raise KeyError(f"no result is labelled `{label}`; {hint}")
        if scenario not in labelled:
            names = [name for name in reversed(labelled) if name]
            raise KeyError(f"no scenario is called `{scenario}`; the scenarios are {names}")
        return labelled[scenario]

    def __contains__(self, label: object) -> bool:
        return any(label in (r.label, (r.label, r.scenario)) for r in self.results)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    def to_dict(self) -> dict[str, Any]:
        """The JSON document, as plain Python values."""
        document = {
            "format": FORMAT,
            "seed": self.seed,
            "set": self.settings,
            "data": [read._asdict() for read in self.graph.data],
            "versions": self.versions,
            "inputs": self.inputs,
            "results": self.results,
        }
        return {key: _plain(value) for key, value in document.items()}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2, allow_nan=False)

    def to_html(self) -> str:
        """The report: one page that needs no other file."""
        from ppl.output.report import page

        return page(self)

    def report(self, path: str | os.PathLike[str]) -> None:
        """Writes the report."""
        with whole_file(path) as file:
            file.write(self.to_html().encode())

    def __getstate__(self) -> dict[str, Any]:
        """Without the compiled model, which holds closures and the user's own functions."""
        return vars(self) | {"graph": dataclasses.replace(self.graph, scenarios=(), sites={})}

    def __repr__(self) -> str:
        origins = tables.origins(self.graph.data, self.settings)
        return terminal.run_text(self.results, self.inputs, origins, self.seed)

    def _repr_html_(self) -> str:
        from ppl.output.report import fragment

        return fragment(self)


def _result_html(result: Result) -> str:
    from ppl.output.report import results_fragment

    return results_fragment([result])


# Set from here, because the layer that defines a result knows nothing of how it is shown.
Result._repr_html_ = _result_html  # type: ignore[attr-defined]


def _plain(value: Any) -> Any:
    """`value` in JSON's types. A number that is not finite does not exist there."""
    if dataclasses.is_dataclass(value):
        fields = {f.name: _plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
        if isinstance(value, Estimate):
            fields["history"] = [{"samples": n, **number} for n, number in fields["history"]]
        return fields
    if isinstance(value, Mapping):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
