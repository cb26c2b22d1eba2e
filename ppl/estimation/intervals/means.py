"""The means of a query's terms, with errors that fit the design: by sample, pair or replicate."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ppl.estimation.intervals.uncertain import Level, Uncertain
from ppl.estimation.tally import Sinks, Tally
from ppl.graph.lanes import partner
from ppl.graph.node import Node, Value, as_node

# Products of terms grow as the square of their number. Past this, replicates give the errors.
_MOST_CROSSED = 12


class Term(NamedTuple):
    """Something to average: as plain sampling would see it, and times the sample's weight."""

    bare: Value
    weighted: Value


class Mean(NamedTuple):
    """A term's mean, and its extremes within each of about a thousand interleaved groups."""

    estimate: Uncertain
    highest: np.ndarray
    lowest: np.ndarray
    samples: int

    @property
    def sizes(self) -> np.ndarray:
        """The greatest magnitude in each group that saw anything but zero."""
        sizes = np.maximum(self.highest, -self.lowest)
        return np.asarray(sizes[sizes > 0])


class Means:
    """Terms are added, then `close` asks for their products, then `read` can be called."""

    def __init__(self, sinks: Sinks, unit: str) -> None:
        self._sinks, self._unit = sinks, unit
        self._terms: list[Term] = []
        self._rows: list[tuple[int, int, int]] = []
        self._products: np.ndarray | None = None
        self._plain_products: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self._terms)

    def add(self, term: Term) -> int:
        sinks, value = self._sinks, as_node(term.weighted)
        self._terms.append(term)
        self._rows.append((sinks.sum(value), sinks.maximum(value), sinks.maximum(-value)))
        return len(self._terms) - 1

    def close(self, by_replicate: bool = False) -> None:
        terms = self._terms
        if not 0 < len(terms) <= _MOST_CROSSED:
            return
        self._plain_products = self._cross(lambda i, j: terms[i].weighted * terms[j].bare)
        if self._unit != "replicate" and not by_replicate:
            units = [as_node(term.weighted) for term in terms]
            if self._unit == "pair":
                units = [(value + partner(value)) * 0.5 for value in units]
            self._products = self._cross(lambda i, j: units[i] * units[j])

    def _cross(self, product: Callable[[int, int], Node]) -> np.ndarray:
        rows = np.zeros((len(self._terms),) * 2, int)
        for i, j in itertools.combinations_with_replacement(range(len(rows)), 2):
            rows[i, j] = rows[j, i] = self._sinks.sum(product(i, j))
        return rows

    def _units(self, tally: Tally) -> int:
        if self._products is None:
            return int(np.count_nonzero(tally.counts))
        return tally.count // 2 if self._unit == "pair" else tally.count

    def level(self, tally: Tally, confidence: float, fitted: int = 0) -> Level:
        return Level(confidence, self._units(tally) - 1 - fitted)

    def read(self, tally: Tally, level: Level, scales: np.ndarray) -> list[Mean]:
        """`scales` are the factors that the terms' weights were multiplied by."""
        n, totals = tally.count, tally.sums.sum(0)
        sums = [row for row, _, _ in self._rows]
        means = totals[sums] / n
        plain = None
        if self._plain_products is not None:
            products = np.triu(totals[self._plain_products] / n * scales)
            plain = _factor(products + np.triu(products, 1).T, means, n)
        if self._products is None:
            errors = np.array([tally.scatter(tally.sums[:, row], tally.counts) for row in sums])
        else:
            errors = _factor(totals[self._products] / n, means, self._units(tally))
        result = []
        for k, (_, high, low) in enumerate(self._rows):
            highest, lowest = tally.maxima[:, high].ravel(), -tally.maxima[:, low].ravel()
            guard = level.guard * (highest.max() - lowest.min()) / n
            estimate = Uncertain(
                means[k], errors[k], None if plain is None else plain[k], guard, guard
            )
            result.append(Mean(estimate, highest, lowest, n))
        return result


def _factor(products: np.ndarray, means: np.ndarray, units: int) -> np.ndarray:
    """Rows whose inner products are the covariances of the means."""
    covariance = (products - np.outer(means, means)) / max(units - 1, 1)
    sd = np.sqrt(np.maximum(np.diag(covariance), 0))
    correlation = np.nan_to_num(covariance / sd / sd[:, None], nan=0, posinf=0, neginf=0)
    values, vectors = np.linalg.eigh(np.clip(correlation, -1, 1))
    return np.asarray(sd[:, None] * vectors * np.sqrt(np.maximum(values, 0)))
