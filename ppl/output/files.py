"""Output files that appear whole or not at all."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import IO


@contextlib.contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` if the block ends without an exception.

    A path that cannot be written fails on entry, before the work that would fill it.
    """
    special = os.path.exists(path) and not os.path.isfile(path)
    if special or not os.path.basename(path) or os.path.dirname(path) in ("/dev", "/dev/fd"):
        with open(path, "wb") as stream:  # a pipe or device is written in place; a folder fails
            yield stream
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".ppl-{os.urandom(6).hex()}.part")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), os.fspath(path))
    try:
        with open(draft, "xb") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
        os.replace(draft, target)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename, error.filename2 = os.fspath(path), None
        raise
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
