"""How long a sample's loops and arrays may get, and the errors for going beyond."""

from __future__ import annotations

from ppl.errors import ModelError, Span

NESTED_PASS_LIMIT = 100_000_000
"""The passes of all the inner loops of one sample, together."""

ARRAY_LIMIT = 2_000_000
"""The elements of all the arrays that one sample has to keep."""


def endless(span: Span | None, limit: int) -> ModelError:
    return ModelError(
        f"this loop did not end within {limit:,} passes",
        span,
        "check that its `until` condition can come true, or give it a smaller upper end",
    )


def too_long(span: Span | None, limit: int) -> ModelError:
    return ModelError(
        f"this loop is too long: a sample needs more than {limit:,} passes of it",
        span,
        "give it a smaller upper end; if that is random, truncate its distribution",
    )


def too_nested(span: Span | None, limit: int) -> ModelError:
    return ModelError(
        f"this loop is too long: with those around it, a sample needs more than {limit:,} passes",
        span,
        "shorten one of the loops",
    )


def too_large(span: Span | None) -> ModelError:
    return ModelError(
        f"this loop is too long: a sample would keep more than {ARRAY_LIMIT:,} array elements",
        span,
        "check that it ends; `sum`, `max`, `last` and reading the previous element keep no array",
    )
