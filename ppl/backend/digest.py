"""Telling one version of the code that runs blocks from another, as a version number cannot."""

from __future__ import annotations

import functools
import hashlib
from pathlib import Path


@functools.cache
def source_digest() -> str:
    package, digest = Path(__file__).parent.parent, hashlib.sha256()
    for path in sorted([*package.glob("backend/**/*.py"), *package.glob("graph/**/*.py")]):
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()
