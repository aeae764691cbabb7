"""The kernel that bounds and estimates a count from the supersets in a summary."""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.cover_kernels import Columns
from patterns_jit.data.rows import Rows
from patterns_jit.engine.bits import lowest_bit
from patterns_jit.engine.jit import inlined, kernel, subkernel
from patterns_jit.summaries.near_miss_kernels import MAX_GROUPS, NearMisses
from patterns_jit.summaries.superset_kernels import WORK_BUDGET, Walk, seek

# How many of a query's shortest supersets have their near misses read.
_WITNESSES = 16
_ONE = np.uint64(1)


class Evidence(NamedTuple):
    """A summary in the order of its index. What its method does not record is empty."""

    rows: Rows
    counts: np.ndarray
    item_count: np.ndarray
    growth: np.ndarray  # at k: the most that dropping k items multiplies a count by, in Lemma 3
    most: np.ndarray  # the largest count in each word of 64 itemsets
    longest: np.ndarray  # and the greatest length
    misses: NearMisses
    extension: np.ndarray  # at member k - 1: the mean growth of subsets with k items fewer
    ceiling: np.ndarray  # at member k - 1: a bound on those subsets that escaped Lemma 3


class Answers(NamedTuple):
    estimate: np.ndarray
    lower: np.ndarray
    upper: np.ndarray


@kernel
def answer_queries(
    columns: Columns,
    evidence: Evidence,
    answers: Answers,
    walk: Walk,
    queries: Rows,
    positions: np.ndarray,
    start: int,
) -> int:
    """Answer the frequent queries from `start` on, for a while. Returns where to resume."""
    work, last = 0, queries.indices[:0]
    for query in range(start, len(positions)):
        if work > WORK_BUDGET:
            return query
        members = queries.indices[queries.indptr[query] : queries.indptr[query + 1]]
        at, before = positions[query], positions[query - 1]
        if _same(members, last):
            answers.estimate[at] = answers.estimate[before]
            answers.lower[at], answers.upper[at] = answers.lower[before], answers.upper[before]
            continue
        work += seek(columns, walk, members) + 16 * walk.size[len(members)]
        if walk.size[len(members)]:
            answers.estimate[at], answers.lower[at], answers.upper[at] = _answer(
                evidence, walk, members
            )
        last = members
    return len(positions)


@inlined
def _same(left: np.ndarray, right: np.ndarray) -> bool:
    place = len(left) - 1 if len(left) == len(right) else -2
    while place >= 0 and left[place] == right[place]:
        place -= 1
    return place == -1


@subkernel
def _answer(evidence: Evidence, walk: Walk, members: np.ndarray) -> tuple[float, int, int]:
    """The estimate and the bounds of a query whose supersets the walk holds."""
    size, cap = len(members), evidence.item_count[members[0]]
    if size == 1:
        return float(cap), cap, cap
    for item in members:
        cap = min(cap, evidence.item_count[item])
    estimate, lower, upper, seen = 0.0, 0, 0.0, 0
    for place in range(walk.size[size]):
        word = np.uint32(walk.at[size, place])
        # Past the witnesses, skip the words that can move neither bound.
        if seen >= _WITNESSES and evidence.most[word] <= lower and not len(evidence.ceiling):
            growth = evidence.growth[np.uint64(evidence.longest[word] - size)]
            if upper >= min(cap, evidence.most[word] * growth):
                continue
        base, left = 64 * np.int64(word), walk.bits[size, place]
        while left:
            superset = np.uint64(base + lowest_bit(left))
            left &= left - 1
            first, end = evidence.rows.indptr[superset], evidence.rows.indptr[superset + _ONE]
            count, gap = evidence.counts[superset], end - first - size
            if gap == 0:
                return float(count), count, count
            # Lemma 3 holds for some superset, but it does not say for which.
            upper = max(upper, count * evidence.growth[np.uint64(gap)])
            if len(evidence.ceiling):
                upper = max(upper, evidence.ceiling[first + gap - 1])
            likely = float(count)
            if len(evidence.extension):
                likely *= evidence.extension[first + gap - 1]
            elif seen < _WITNESSES:
                count, likely = _witness(evidence, walk, first, end, count)
                if gap == 1:
                    return float(count), count, count
            if count > lower:
                lower, estimate = count, likely
            seen += 1
    upper = min(upper, cap)
    return max(min(estimate, np.floor(upper)), lower), lower, int(upper)


@inlined
def _witness(evidence: Evidence, walk: Walk, first: int, end: int, count: int) -> tuple[int, float]:
    """The transactions that one superset proves a query to have, and the number it suggests."""
    items, misses = evidence.rows.indices[first:end], evidence.misses
    alone, groups = misses.alone[first:end], misses.groups[first:end]
    sure, product, share, blocked = count, 1.0, 1 / count, 0
    for member in range(len(items)):
        wanted = -np.int64(walk.wanted[np.uint32(items[member])])
        blocked |= groups[member] & wanted
        sure += alone[member] & ~wanted
        product *= 1 + (alone[member] & ~wanted) * share
    together = misses.together[first:end]
    for group in range(min(len(items), MAX_GROUPS)):
        sure += together[group] * (~blocked >> group & 1)
    # `sure` is right if no other transactions hold the query, and the product if members go missing
    # independently. Real data lies between the two.
    return sure, (sure + max(count * product, sure)) / 2
