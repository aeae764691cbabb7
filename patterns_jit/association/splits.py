"""The search for confident ways to split itemsets in two.

One side starts as small as the limits allow, and takes items from the other, one in each round.
Usually that is the consequent: confidence can only fall as it grows, so a split that fails is
not grown further. Where only short antecedents are wanted, it is cheaper to grow those.
A split grows by the items that its later siblings took, so each is reached once.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from patterns_jit.association.counts import Counts
from patterns_jit.data.cells import row_spans
from patterns_jit.data.rows import Rows, offsets
from patterns_jit.results.collect import require_room

#: A member of a side, in the catalogue and in a frozenset.
BYTES_PER_MEMBER = 50

_SPLITS_PER_STEP, _MEMBERS_PER_STEP = 2**16, 2**22
_BYTES_PER_SPLIT = 96


class Side(NamedTuple):
    """The limits on one side of a rule."""

    allowed: np.ndarray  # for each item
    max_length: int


def advice_for(consequent: Side) -> str:
    """How to get fewer rules."""
    if consequent.max_length > 1:
        return "raise min_confidence, or set max_consequent_length=1"
    return "raise min_confidence, name the consequents, or give fewer or shorter itemsets"


class Splits(NamedTuple):
    """Itemsets and their two parts, all by their numbers in the catalogue."""

    whole: np.ndarray
    growing: np.ndarray
    shrinking: np.ndarray

    def take(self, which: np.ndarray | slice) -> "Splits":
        return Splits(*(numbers[which] for numbers in self))


class Round(NamedTuple):
    """Splits, and for each the items ``items[starts:stops]`` that may move next."""

    splits: Splits
    items: np.ndarray
    starts: np.ndarray
    stops: np.ndarray


def confident_splits(
    counts: Counts, antecedent: Side, consequent: Side, min_confidence: float
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Batches of rules, as the numbers of their itemsets, antecedents and consequents."""
    wholes, most = counts.wholes, antecedent.max_length
    misfits = wholes.sums(~(antecedent.allowed | consequent.allowed)[wholes.indices])
    usable = (misfits == 0) & (wholes.lengths > 1)
    short = most < np.minimum(consequent.max_length, wholes.lengths - most)
    search = _Search(counts, consequent, antecedent, min_confidence, advice_for(consequent))
    for whole, growing, shrinking in search.run(np.flatnonzero(usable & ~short)):
        yield whole, shrinking, growing
    search = _Search(counts, antecedent, consequent, None, advice_for(consequent))
    for splits in search.run(np.flatnonzero(usable & short)):
        yield splits.take(counts[splits.whole] / counts[splits.growing] >= min_confidence)


class _Search:
    """With a `min_confidence`, the shrinking side is the antecedent, and failures are dropped."""

    def __init__(
        self,
        counts: Counts,
        growing: Side,
        shrinking: Side,
        min_confidence: float | None,
        advice: str,
    ) -> None:
        self.counts, self.min_confidence, self.advice = counts, min_confidence, advice
        self.growing, self.shrinking = growing, shrinking
        wholes = counts.wholes
        self.longest = wholes.longest
        # The rounds in which an itemset's sides both have an allowed length, and neither is empty.
        loose = wholes.sums(shrinking.allowed[wholes.indices])
        forced = wholes.lengths - loose
        self.first_round = np.maximum(loose - shrinking.max_length, forced == 0)
        self.last_round = np.minimum(loose - 1, growing.max_length - forced)

    def run(self, wholes: np.ndarray) -> Iterator[Splits]:
        current = self._start(wholes[self.first_round[wholes] <= self.last_round[wholes]])
        yield self._due(current.splits, 0)
        step = min(_SPLITS_PER_STEP, 1 + _MEMBERS_PER_STEP // max(self.longest, 1))
        for number in range(1, self.longest):
            sizes = current.stops - current.starts
            sizes[self.last_round[current.splits.whole] < number] = 0
            if not (total := int(sizes.sum())):
                return
            # The children of one split are made at once, each with a side of its own.
            n_members = int((sizes * self.counts.wholes.lengths[current.splits.whole]).max())
            n_bytes = total * _BYTES_PER_SPLIT + n_members * BYTES_PER_MEMBER
            require_room(n_bytes, f"{total:,} candidate rules", self.advice)
            parts = []
            for start, stop in row_spans(Rows(offsets(sizes), current.items), step):
                parts.append(self._children(current, start, sizes[start:stop]))
                yield self._due(parts[-1][0], number)
            current = _next_round(parts)

    def _start(self, wholes: np.ndarray) -> Round:
        rows, catalogue = self.counts.wholes.take(wholes), self.counts.catalogue
        loose = self.shrinking.allowed[rows.indices]
        shrinking = wholes if loose.all() else catalogue.numbers(rows.keep(loose))
        kept = self._passing(wholes, shrinking)
        splits = Splits(wholes, catalogue.numbers(rows.keep(~loose)), shrinking)
        indptr, items = rows.keep(loose & self.growing.allowed[rows.indices])
        return Round(splits.take(kept), items, indptr[:-1][kept], indptr[1:][kept])

    def _children(
        self, current: Round, first: int, sizes: np.ndarray
    ) -> tuple[Splits, np.ndarray, np.ndarray]:
        """The passing children of the splits from `first` on, their new items and their parents."""
        (whole, growing, shrinking), toggled = current.splits, self.counts.catalogue.toggled
        family = np.repeat(np.arange(len(sizes)), sizes)
        parents, births = first + family, np.arange(len(family)) - offsets(sizes)[family]
        items, whole = current.items[current.starts[parents] + births], whole[parents]
        shrinking = toggled(shrinking[parents], items, self.longest)
        kept = self._passing(whole, shrinking)
        items, parents = items[kept], parents[kept]
        growing = toggled(growing[parents], items, self.longest)
        return Splits(whole[kept], growing, shrinking[kept]), items, parents

    def _passing(self, whole: np.ndarray, shrinking: np.ndarray) -> np.ndarray | slice:
        if self.min_confidence is None:
            return slice(None)
        return np.flatnonzero(self.counts[whole] / self.counts[shrinking] >= self.min_confidence)

    def _due(self, splits: Splits, number: int) -> Splits:
        due = self.first_round[splits.whole] <= number
        return splits if due.all() else splits.take(due)


def _next_round(parts: list[tuple[Splits, np.ndarray, np.ndarray]]) -> Round:
    splits, items, parents = zip(*parts, strict=True)
    parent = np.concatenate(parents)
    family_ends = np.cumsum(np.bincount(parent))[parent]
    joined = Splits(*map(np.concatenate, zip(*splits, strict=True)))
    return Round(joined, np.concatenate(items), np.arange(1, len(parent) + 1), family_ends)
