"""One function per command. Each returns whether all that it printed is ok."""

from __future__ import annotations

import contextlib
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from ppl import api, estimation
from ppl.cli.progress import Progress
from ppl.errors import ModelError, Source
from ppl.output import samples
from ppl.output.files import whole_file


def run(call: Namespace) -> bool:
    model = _model(call)
    if call.report is not None and not call.report.lower().endswith((".html", ".htm")):
        raise api.CallError(f"a report is a web page, so its name must end in .html: {call.report}")
    with _output(call.report, call, model) if call.report else contextlib.nullcontext() as report:
        with Progress(sys.stderr) as progress:
            results = model.run(
                seed=call.seed,
                samples=call.samples,
                threads=call.threads,
                client=call.scheduler,
                progress=progress,
            )
        _print(results.to_json() if call.json else str(results))
        if report:
            report.write(results.to_html().encode())
    return results.ok


def sample(call: Namespace) -> bool:
    model = _model(call)
    seed = api.choose_seed(model.graph, call.seed)
    try:
        columns, chunks = model.stream(call.n, call.names, seed=seed, threads=call.threads)
    except ModelError as error:
        raise api.CallError.of(error) if call.names and not error.span else error from None
    to_file = call.output not in (None, "-")
    suffix = Path(call.output).suffix.lower() if to_file else ""
    if suffix not in ("", ".csv", ".parquet"):
        raise api.CallError(f"samples are written as .csv or .parquet, not as {suffix}")
    stdout: IO[bytes] = sys.stdout.buffer
    with _output(call.output, call, model) if to_file else contextlib.nullcontext(stdout) as file:
        if call.seed is None and model.graph.seed is None:
            print(f"seed {seed}", file=sys.stderr)
        with Progress(sys.stderr) as progress:
            chunks = _watch(chunks, call.n, progress) if to_file else chunks
            if suffix == ".parquet":
                samples.write_parquet(file, columns, chunks)
            else:
                samples.write_csv(file, columns, chunks, call.threads and int(call.threads))
    return True


def explain(call: Namespace) -> bool:
    _print(_model(call).explain(seed=call.seed))
    return True


def check(call: Namespace) -> bool:
    model = _model(call)
    estimation.check(model.graph, model.registry)
    return True


def plugins(call: Namespace) -> bool:
    from ppl.cli.listing import listing
    from ppl.testing import check_plugin

    registry = api.plugin_registry(call.no_plugin)
    if call.check is None:
        _print(listing(registry))
        return True
    try:
        findings = check_plugin(call.check, registry)
    except ValueError as error:
        raise api.CallError(str(error)) from None
    failures = [str(finding) for finding in findings if not finding.passed]
    _print(
        "\n".join([*failures, f"{len(findings) - len(failures)} passed, {len(failures)} failed"])
    )
    if failures:
        raise ModelError(f"the plugin `{call.check}` does not conform")
    return True


def _model(call: Namespace) -> api.Model:
    if call.text is not None:
        source, folder = Source("<model>", call.text), Path.cwd()
    elif call.model == "-":
        source, folder = api.read_source(sys.stdin.buffer, "<stdin>"), Path.cwd()
    else:
        return api.load(call.model, set=dict(call.set), no_plugins=call.no_plugin)
    return api.Model(source, folder, set=dict(call.set), no_plugins=call.no_plugin)


def _output(
    path: str, call: Namespace, model: api.Model
) -> contextlib.AbstractContextManager[IO[bytes]]:
    """The file to write, which must not be one that was read."""
    sources = [("the model", call.model)] * (call.model not in (None, "-"))
    sources += [("the model's data", model.folder / read.file) for read in model.graph.data]
    for what, source in sources:
        if os.path.isfile(path) and os.path.exists(source) and os.path.samefile(path, source):
            raise api.CallError(f"{path} is {what}, and would be lost: choose another name")
    return whole_file(path)


def _watch(chunks: Iterator[np.ndarray], n: float, progress: Progress) -> Iterator[np.ndarray]:
    done = 0
    for chunk in chunks:
        yield chunk
        done += chunk.shape[1]
        progress("sampling", done / n)


def _print(text: str) -> None:
    try:
        print(text, flush=True)
    except OSError as error:
        error.filename = "standard output"
        raise
