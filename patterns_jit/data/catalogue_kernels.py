"""Kernels of a hash table that numbers distinct itemsets, whatever the order of their members."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.jit import inlined, kernel
from patterns_jit.engine.scramble import scrambled


class Table(NamedTuple):
    """The first ``size[0]`` rows of `sets` are in use. Callers leave room for all that may come.

    A slot is 0, or holds the upper half of a set's hash above its number plus 1. The number of
    slots is a power of 2, and some are always free.
    """

    sets: Rows
    hashes: np.ndarray  # the sum of the hashes of a set's members
    slots: np.ndarray
    size: np.ndarray
    marked: np.ndarray  # for each item; false between calls


@kernel
def number_rows(table: Table, rows: Rows, numbers: np.ndarray) -> None:
    """Write the number of each row, adding those that are new."""
    indptr, indices = table.sets
    for row in range(len(numbers)):
        members = rows.indices[rows.indptr[row] : rows.indptr[row + 1]]
        spare, hashed = indices[indptr[table.size[0]] :], np.uint64(0)
        for at in range(len(members)):
            spare[at] = members[at]
            hashed += _hash(members[at])
        numbers[row] = _number(table, spare[: len(members)], np.int64(hashed))


@kernel
def number_neighbours(table: Table, numbers: np.ndarray, items: np.ndarray) -> None:
    """Replace each number by that of the same set with one item taken out, or else put in."""
    indptr, indices = table.sets
    for row in range(len(numbers)):
        members, item = indices[indptr[numbers[row]] : indptr[numbers[row] + 1]], items[row]
        spare, length = indices[indptr[table.size[0]] :], 0
        for member in members:
            spare[np.uint64(length)] = member
            length += member != item
        hashed, change = np.uint64(table.hashes[numbers[row]]), _hash(item)
        if length == len(members):
            spare[length] = item
            length, hashed = length + 1, hashed + change
        else:
            hashed -= change
        numbers[row] = _number(table, spare[:length], np.int64(hashed))


@kernel
def fill_slots(table: Table) -> None:
    """Enter all sets into empty slots."""
    mask = len(table.slots) - 1
    for number in range(table.size[0]):
        at = table.hashes[number] & mask
        while table.slots[at]:
            at = (at + 1) & mask
        table.slots[at] = table.hashes[number] >> 32 << 32 | number + 1


@inlined
def _hash(item: int) -> np.uint64:
    return np.uint64(scrambled(np.int64(0), np.int64(item)))


@inlined
def _number(table: Table, members: np.ndarray, hashed: int) -> int:
    """The number of a set that lies just behind those in use, where it stays if it is new."""
    (indptr, indices), mask = table.sets, len(table.slots) - 1
    at = hashed & mask
    while table.slots[at]:
        if table.slots[at] >> 32 == hashed >> 32:
            number = (table.slots[at] & 0xFFFFFFFF) - 1
            known = indices[indptr[number] : indptr[number + 1]]
            if _same(members, known, table.marked):
                return number
        at = (at + 1) & mask
    number = table.size[0]
    table.size[0] += 1
    table.slots[at], table.hashes[number] = hashed >> 32 << 32 | number + 1, hashed
    indptr[number + 1] = indptr[number] + len(members)
    return number


@inlined
def _same(first: np.ndarray, second: np.ndarray, marked: np.ndarray) -> bool:
    if len(first) != len(second):
        return False
    equal = 0
    for at in range(len(first)):
        equal += first[at] == second[at]
    if equal == len(first):
        return True
    shared = 0
    for item in first:
        marked[np.uint32(item)] = True
    for item in second:
        shared += marked[np.uint32(item)]
    for item in first:
        marked[np.uint32(item)] = False
    return shared == len(first)
