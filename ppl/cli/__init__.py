"""The `ppl` command: the process around a call, and its exit status."""

from __future__ import annotations

import codecs
import contextlib
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from ppl.cli.arguments import parse

OK, WRONG_MODEL, WRONG_CALL, NOT_OK, INTERRUPTED = 0, 1, 2, 3, 130

_ASCII = {"±": "+/-", "≈": "~", "–": "-", "…": "...", "│": "|", "░": ":", "·": "."}
_ASCII |= dict.fromkeys("█▉▊▋▌", "#") | dict.fromkeys("▍▎▏", " ")


def main() -> NoReturn:
    # OpenBLAS starts a spinning thread per core on import, which only competes with our own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Start-up makes many objects and no garbage; collecting would take a tenth of a short run.
    gc.set_threshold(200_000)
    sys.stderr = sys.stderr or io.StringIO()  # each is None if the shell closed it
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    if sys.stdout is None:
        sys.exit(_fail("standard output is closed", WRONG_CALL))
    codecs.register_error("ppl", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="ppl")
    # Leaving by an exception removes a half-written file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    status = execute(sys.argv[1:])
    if status == WRONG_CALL:  # output that could not be written must not be tried again at exit
        for descriptor in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    gc.freeze()
    sys.exit(status)


def execute(words: Sequence[str]) -> int:
    """Carries out one call, and returns its exit status."""
    try:
        return _attempt(words)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except BrokenPipeError:
        return _fail("the output was closed before all of it was written", WRONG_CALL)
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        return _fail(subject + (error.strerror or str(error)), WRONG_CALL)
    except MemoryError:
        return _fail("there is not enough memory for this model", WRONG_MODEL)


def _attempt(words: Sequence[str]) -> int:
    call = parse(words)

    from ppl.api import CallError
    from ppl.cli import commands
    from ppl.errors import ModelError

    try:
        ok = getattr(commands, call.command)(call)
        sys.stdout.flush()
    except CallError as error:
        return _fail(str(error), WRONG_CALL)
    except ModelError as error:
        print(error, file=sys.stderr)
        return WRONG_CALL if error.span and error.span.source.name == "--set" else WRONG_MODEL
    return OK if ok else NOT_OK


def _fail(message: str, status: int) -> int:
    from ppl.errors import printable

    with contextlib.suppress(OSError):  # it can be the same closed pipe
        print(printable(f"ppl: error: {message}"), file=sys.stderr)
    return status


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    """Spells what the terminal's encoding lacks."""
    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    return "".join(_ASCII.get(c) or ascii(c)[1:-1] for c in lacking), error.end
