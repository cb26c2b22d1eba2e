"""The command line's grammar. It imports nothing heavy, so help and mistakes come at once."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from typing import Any

from ppl.version import __version__

_ABOUT = "Answers Monte Carlo questions written in .mc files, with error bars that hold."
_CLOSING = """\
example:
  ppl run -e "x ~ Normal(0, 1); estimate P[x > 2]"

exit status:
  0 every result is ok, 1 the model or its data is wrong, 2 the call is wrong,
  3 results were printed and one is not ok"""

_COMMANDS = {
    "run": ("answer a model's queries", "seed set samples threads json report scheduler"),
    "sample": ("write a model's samples as CSV or Parquet", "names n output seed set threads"),
    "explain": ("show each query's graph, samplers and method, and why", "seed set"),
    "check": ("look for errors without sampling", "set"),
    "plugins": ("list samplers, methods and families", "check"),
}


def _number(text: str) -> float:
    """A seed keeps all its digits, and a count may be written 1e6."""
    try:
        return int(text) if text.replace("_", "").lstrip("+-").isdigit() else float(text)
    except ValueError:
        message = f"{text!r} is not a number such as 1000 or 1e6"
        raise argparse.ArgumentTypeError(message) from None


def _setting(text: str) -> tuple[str, str]:
    parts = re.fullmatch(r"\s*([^=~\s][^=~]*?)\s*(?:=|(?=~))\s*(\S.*)", text, re.DOTALL)
    if not parts:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=EXPR, such as strike=110")
    return parts[1], parts[2]


def _option(flags: str, metavar: str | None, help: str, **more: Any) -> tuple[list[str], Any]:
    return flags.split(), {"help": help, **({"metavar": metavar} if metavar else {}), **more}


_OPTIONS = {
    "model": _option("model", "MODEL", "a .mc file, or - for standard input", nargs="?"),
    "text": _option("-e", "TEXT", "the model's text, in place of a file", dest="text"),
    "names": _option("names", "NAME", "what to write (default: all that is random)", nargs="*"),
    "n": _option("-n", "N", "the number of samples", type=_number, required=True),
    "output": _option("-o --output", "OUT", "a .csv or .parquet file (default: standard output)"),
    "seed": _option("--seed", "N", "repeat a run (default: the model's, or fresh)", type=_number),
    "set": _option(
        "--set", "NAME=EXPR", "replace a definition", type=_setting, action="append", default=[]
    ),
    "samples": _option("--samples", "N", "replace every query's `samples`", type=_number),
    "threads": _option("--threads", "N", "threads to use (default: one per core)", type=_number),
    "json": _option("--json", None, "print one JSON document", action="store_true"),
    "report": _option("--report", "OUT.html", "also write a self-contained report"),
    "scheduler": _option("--scheduler", "ADDRESS", "run on the Dask cluster at this address"),
    "check": _option("--check", "NAME", "test a plugin's samplers and families"),
    "block": _option("--no-plugin", "NAME", "do without a plugin", action="append", default=[]),
}


def parse(words: Sequence[str]) -> argparse.Namespace:
    top = argparse.ArgumentParser(
        prog="ppl",
        description=_ABOUT,
        epilog=_CLOSING,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action="version", version=f"ppl {__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    for name, (summary, _) in _COMMANDS.items():
        commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    if not words or words[0] not in _COMMANDS:
        if words and words[0].endswith(".mc"):
            top.error(f"a command comes first, as in: ppl run {words[0]}")
        top.parse_args(words)
        top.exit(2, top.format_help())

    command, parser = words[0], commands.choices[words[0]]
    takes_model = command != "plugins"
    for option in ["model", "text"] * takes_model + _COMMANDS[command][1].split() + ["block"]:
        flags, settings = _OPTIONS[option]
        parser.add_argument(*flags, **settings)
    call = parser.parse_intermixed_args(words[1:], argparse.Namespace(command=command))
    if command == "sample" and call.text is not None and call.model is not None:
        call.names, call.model = [call.model, *call.names], None
    if takes_model and (call.model is None) == (call.text is None):
        parser.error("give one model: a file, - for standard input, or -e TEXT")
    return call
