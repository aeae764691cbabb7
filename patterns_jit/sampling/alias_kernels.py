"""Alias tables: a weighted choice among any number of outcomes, from one word and one read.

A table has one slot for each outcome. A random word picks a slot, and its remaining bits decide
between the slot's own outcome and its *alias*. An entry holds the alias in as few low bits as the
table's size needs, and above them the chance of the slot's own outcome, out of 2**63.
"""

import numpy as np

from patterns_jit.engine.bits import high_product, highest_bit, shift_right
from patterns_jit.engine.jit import inlined, kernel


@kernel
def fill_tables(
    indptr: np.ndarray,
    weights: np.ndarray,
    order: np.ndarray,
    entries: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Write a table and a total for each row of `weights`, which are used up. `order` is scratch.

    An outcome of weight 0 is never picked, unless its whole row is 0.
    """
    for row in range(len(indptr) - 1):
        start, stop = indptr[row], indptr[row + 1]
        totals[row] = _fill_table(weights[start:stop], order, entries[start:stop])


@inlined
def _fill_table(weights: np.ndarray, order: np.ndarray, table: np.ndarray) -> float:
    size, total = len(weights), 0.0
    for outcome in range(size):
        total += weights[outcome]
    scale = size / total if total > 0 else 0.0
    # Outcomes that do not fill their slot go to the front of `order`, and the others to the back.
    donor, back = 0, size - 1
    for outcome in range(size):
        table[outcome] = outcome
        weights[outcome] *= scale
        order[np.uint64(donor)] = order[np.uint64(back)] = outcome
        donor += weights[outcome] < 1
        back -= weights[outcome] >= 1
    # A donor tops up slots until it is short itself. It then stands last in line to be topped up.
    at, mask = 0, _alias_mask(size)
    while at < donor < size:
        short, giver = order[np.uint64(at)], order[np.uint64(donor)]
        table[short] = np.int64(weights[short] * 2.0**63) & ~mask | giver
        weights[giver] = (weights[giver] + weights[short]) - 1
        donor += weights[giver] < 1
        at += 1
    return total


@inlined
def pick(entries: np.ndarray, start: int, size: int, word: int) -> int:
    """The outcome that a random word picks from the table ``entries[start:start + size]``."""
    slot = high_product(word, size)
    entry, mask = entries[np.uint64(start + slot)], _alias_mask(size)
    luck = shift_right(np.uint64(word) * np.uint64(size), 1)
    return either(luck | mask < entry, slot, entry & mask)


@inlined
def either(condition: bool, first: int, second: int) -> int:
    """A choice by arithmetic, since a branch on a random condition is often mispredicted."""
    return second ^ ((first ^ second) & -np.int64(condition))  # type: ignore[return-value]


@inlined
def _alias_mask(size: int) -> int:
    return (1 << (highest_bit(size) + 1)) - 1
