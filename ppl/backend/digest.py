"""Telling one version of the code that runs blocks from another, as a version number cannot."""

from __future__ import annotations

import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
_FILES = sorted([*_PACKAGE.glob("backend/**/*.py"), *_PACKAGE.glob("graph/**/*.py")])

SOURCE_DIGEST = hashlib.sha256("".join(p.read_text("utf-8") for p in _FILES).encode()).hexdigest()
"""Taken as the backend is imported, since an upgrade may change the files under a live process."""
