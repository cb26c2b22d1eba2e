"""HTML in which text stays text: only what `tag` made, or is marked `Html`, goes in unescaped."""

from __future__ import annotations

import html
from collections.abc import Iterable

from ppl.errors import printable


class Html(str):
    """Finished markup."""


def tag(name: str, *children: str, **attributes: str) -> Html:
    """`tag("p.note", text)` is a paragraph of class `note`."""
    name, *classes = name.split(".")
    if classes:
        attributes["class"] = " ".join(classes)
    written = "".join(f' {key}="{html.escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{written}>{join(children)}</{name}>")


def join(children: Iterable[str]) -> Html:
    return Html("".join(c if isinstance(c, Html) else html.escape(printable(c)) for c in children))
