"""Kernels that count the transactions which just miss an itemset."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.cover_kernels import Columns, locate
from patterns_jit.data.rows import Rows
from patterns_jit.engine.bits import highest_bit, lowest_bit, popcount, shift_right
from patterns_jit.engine.jit import inlined, kernel, subkernel

#: The most members of one itemset that its groups are drawn from, and the most groups it keeps.
MAX_LOOSE, MAX_GROUPS = 62, 31

_MIXER = 0x1E3779B97F4A7C15


class NearMisses(NamedTuple):
    """What the transactions that almost hold an itemset lack. All run along the members.

    A *group* is two or more members. An itemset keeps at most as many groups as it has members.
    No transaction is counted twice for one itemset.
    """

    alone: np.ndarray  # the transactions that lack this member and no other
    groups: np.ndarray  # bit g is set if this member is in group g
    together: np.ndarray  # at member g: the transactions that lack group g and no other member


class Scratch(NamedTuple):
    """One thread's room. `masks` and `tally` are a hash table that is empty between itemsets."""

    full: np.ndarray  # a bit for each transaction that holds the itemset
    near: np.ndarray  # a bit for each that lacks one member, and later for those that lack a group
    gathered: np.ndarray  # the members' bits within the transactions of a rare one
    slots: np.ndarray  # each member's row of bits
    cursors: np.ndarray
    loose: np.ndarray  # the members that groups may hold
    lacking: np.ndarray  # for each of those, one word of the transactions without it
    masks: np.ndarray  # a group, as a mask over `loose`
    tally: np.ndarray  # its transactions
    seen: np.ndarray  # the buckets in use
    best: np.ndarray  # the buckets of the groups to keep


@kernel
def count_near_misses(
    columns: Columns,
    n_transactions: int,
    itemsets: Rows,
    slack: np.ndarray,
    start: int,
    stop: int,
    scratch: Scratch,
    misses: NearMisses,
) -> None:
    """Fill `misses`, which start as zeros, for itemsets `start` to `stop`.

    A member is *loose* if at most `slack` transactions lack it alone. Where an itemset has a member
    too rare for bits, the transactions that lack its rarest member are not seen.
    """
    for itemset in range(start, stop):
        first, end = itemsets.indptr[itemset], itemsets.indptr[itemset + 1]
        members, slots = itemsets.indices[first:end], scratch.slots[: end - first]
        rarest, fewest = members[0], n_transactions + 1
        for member, item in enumerate(members):
            slots[member] = columns.slot[item]
            if columns.indptr[item + 1] - columns.indptr[item] < fewest:
                rarest, fewest = item, columns.indptr[item + 1] - columns.indptr[item]
        words, n_bits = columns.words, n_transactions
        if columns.slot[rarest] < 0:
            if fewest == 0:  # a partition may lack an item
                continue
            _gather(columns, members, rarest, scratch)
            words, n_bits = scratch.gathered, fewest
        alone = misses.alone[first:end]
        _count_alone(words, n_bits, slots, scratch, alone)
        n_loose = _find_loose(alone, slack[itemset], scratch.loose)
        if n_loose > 1:
            _select_lacking(words, n_bits, slots, scratch.loose[:n_loose], scratch)
            n_groups = _tally_groups(words, scratch.near[: (n_bits + 63) >> 6], n_loose, scratch)
            _keep_best(n_groups, scratch, misses.groups[first:end], misses.together[first:end])


@subkernel
def _gather(columns: Columns, members: np.ndarray, rarest: int, scratch: Scratch) -> None:
    transactions = columns.transactions[columns.indptr[rarest] : columns.indptr[rarest + 1]]
    for member, item in enumerate(members):
        scratch.slots[member], scratch.cursors[member] = member, columns.indptr[item]
        bits = scratch.gathered[member]
        for at in range(len(bits)):
            bits[at] = 0
        for at, transaction in enumerate(transactions):
            if locate(columns, item, transaction, scratch.cursors, member) >= 0:
                bits[at >> 6] |= 1 << (at & 63)


@subkernel
def _count_alone(
    words: np.ndarray, n_bits: int, slots: np.ndarray, scratch: Scratch, alone: np.ndarray
) -> None:
    n_words = (n_bits + 63) >> 6
    full, near = scratch.full[:n_words], scratch.near[:n_words]
    for at in range(n_words):
        full[at], near[at] = -1, 0
    full[n_words - 1] = shift_right(-1, -n_bits & 63)
    for slot in slots:
        bits = words[slot]
        for at in range(n_words):
            near[at] = (near[at] & bits[at]) | (full[at] & ~bits[at])
            full[at] &= bits[at]
    for member, slot in enumerate(slots):
        bits, total = words[slot], 0
        for at in range(n_words):
            total += popcount(near[at] & ~bits[at])
        alone[member] = total


@subkernel
def _find_loose(alone: np.ndarray, slack: int, loose: np.ndarray) -> int:
    n_loose = 0
    for member in range(len(alone)):
        if alone[member] <= slack and n_loose < MAX_LOOSE:
            loose[n_loose] = member
            n_loose += 1
    return n_loose


@subkernel
def _select_lacking(
    words: np.ndarray, n_bits: int, slots: np.ndarray, loose: np.ndarray, scratch: Scratch
) -> None:
    """Turn `near` into the transactions that lack two or more loose members, and no others."""
    full, near = scratch.full, scratch.near[: (n_bits + 63) >> 6]
    for at in range(len(near)):
        near[at] = ~(near[at] | full[at])
    near[len(near) - 1] &= shift_right(-1, -n_bits & 63)
    passed = 0
    for member, slot in enumerate(slots):
        if passed < len(loose) and loose[passed] == member:
            passed += 1
            continue
        bits = words[slot]
        for at in range(len(near)):
            near[at] &= bits[at]


@subkernel
def _tally_groups(words: np.ndarray, selected: np.ndarray, n_loose: int, scratch: Scratch) -> int:
    """Tally the selected transactions by the members that they lack. Returns how many groups."""
    lacking, masks, n_selected, n_groups = scratch.lacking[:n_loose], scratch.masks, 1, 0
    for at in range(len(selected)):
        n_selected += popcount(selected[at])
    width = min(highest_bit(n_selected), n_loose - 1) + 2  # only as much table as can be needed
    for at, left in enumerate(selected):
        if left == 0:
            continue
        for place in range(n_loose):
            lacking[place] = ~words[np.uint64(scratch.slots[np.uint64(scratch.loose[place])]), at]
        while left:  # takes the first transaction left, with all in this word that lack the same
            lowest, unlike, group = left & -left, 0, 0
            for place in range(n_loose):
                lacks = -int(lacking[place] & lowest != 0)
                unlike |= lacking[place] ^ lacks
                group |= lacks & (1 << place)
            bucket = shift_right(group * _MIXER, 64 - width)
            while masks[bucket] != group:
                if masks[bucket] == 0:
                    masks[bucket], scratch.seen[n_groups] = group, bucket
                    n_groups += 1
                else:
                    bucket = (bucket + 1) & ((1 << width) - 1)
            scratch.tally[bucket] += popcount(left & ~unlike)
            left &= unlike
    return n_groups


@subkernel
def _keep_best(n_groups: int, scratch: Scratch, groups: np.ndarray, together: np.ndarray) -> None:
    """Write out the groups that are worth most, and empty the table."""
    best = scratch.best[: min(len(groups), n_groups, MAX_GROUPS)]
    for n_kept, bucket in enumerate(scratch.seen[:n_groups]):
        place = min(n_kept, len(best))
        while place and _worth(scratch, bucket) > _worth(scratch, best[place - 1]):
            if place < len(best):
                best[place] = best[place - 1]
            place -= 1
        if place < len(best):
            best[place] = bucket
    for place, bucket in enumerate(best):
        together[place], group = scratch.tally[bucket], scratch.masks[bucket]
        while group:
            groups[scratch.loose[lowest_bit(group)]] |= 1 << place
            group &= group - 1
    for bucket in scratch.seen[:n_groups]:
        scratch.masks[bucket] = scratch.tally[bucket] = 0


@inlined
def _worth(scratch: Scratch, bucket: int) -> tuple[int, int]:
    """What a group adds to the subsets' counts: each member halves the subsets that it adds to.

    The mask settles ties, so that the order of the transactions has no say.
    """
    group = scratch.masks[bucket]
    return (np.int64(scratch.tally[bucket]) << 30) >> popcount(group), group
