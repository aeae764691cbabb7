"""Kernels that draw itemsets, in two passes so that the result is written once, in place.

Each draw has its own random stream, fixed by the key and the draw's position. So no result
depends on how the draws are split among threads.
"""

from typing import NamedTuple

import numpy as np

from patterns_jit.data.rows import Rows
from patterns_jit.engine.bits import high_product
from patterns_jit.engine.jit import inlined, kernel
from patterns_jit.engine.scramble import scrambled
from patterns_jit.sampling.alias_kernels import either, pick

# What the words of a draw's stream decide. The uniform items take all from the last one on.
_SOURCE, _LENGTH, _LEAD, _UNIFORM = np.arange(4, dtype=np.int64)

BLOCK_DRAWS = 512


class Plan(NamedTuple):
    """A draw is all of `fixed` and some items of one pool, as its *source* prescribes.

    Source s < `n_led` takes a lead item from pool s by utility, and the rest uniformly. Any other
    takes all uniformly, from pool s - `n_led`. How many it takes is chosen from a *menu*, which
    has the number ``2 * size of the pool + (1 with a lead)``.
    """

    fixed: np.ndarray
    pools: Rows
    n_led: int
    sources: np.ndarray  # one alias table
    leads: np.ndarray  # an alias table for each pool, along its items
    menu_indptr: np.ndarray
    menus: np.ndarray  # an alias table for each menu, whose outcome 0 takes `fewest` items
    fewest: int


class Scratch(NamedTuple):
    taken_by: np.ndarray  # for each place in a pool, 1 + the last draw that took it; starts as 0
    leads: np.ndarray  # for each draw of a block, its lead's place, or the size of its pool
    cells: np.ndarray  # for each item of a block, its entry in `pools`, or ~(its place in `fixed`)


@kernel
def draw_lengths(
    plan: Plan, key: int, first: int, sources: np.ndarray, lengths: np.ndarray
) -> None:
    """Choose the source and the length of the draws from position `first` on."""
    # Short loops let the processor wait for many reads at once.
    for draw in range(len(sources)):
        word = scrambled(scrambled(key, first + draw), _SOURCE)
        sources[draw] = pick(plan.sources, np.int64(0), len(plan.sources), word)
    for draw in range(len(sources)):
        _, size, led = _pool(plan, sources[draw])
        menu = np.uint64(2 * size + led)
        start, stop = plan.menu_indptr[menu], plan.menu_indptr[1:][menu]
        word = scrambled(scrambled(key, first + draw), _LENGTH)
        lengths[draw] = len(plan.fixed) + plan.fewest + pick(plan.menus, start, stop - start, word)


@kernel
def draw_items(
    plan: Plan, key: int, first: int, sources: np.ndarray, out: Rows, scratch: Scratch
) -> None:
    """Fill the rows of `out`, a block at a time, and in stages for the same reason."""
    n_fixed, cells = len(plan.fixed), scratch.cells
    for block in range(0, len(sources), BLOCK_DRAWS):
        stop, base = min(block + BLOCK_DRAWS, len(sources)), out.indptr[block]
        for draw in range(block, stop):
            start, size, led = _pool(plan, sources[np.uint64(draw)])
            word = scrambled(scrambled(key, first + draw), _LEAD)
            lead = pick(plan.leads, start, size, word) if led else size
            scratch.leads[np.uint64(draw - block)] = lead
        for draw in range(block, stop):
            start, size, led = _pool(plan, sources[np.uint64(draw)])
            lead, stream = scratch.leads[np.uint64(draw - block)], scrambled(key, first + draw)
            row = cells[out.indptr[draw] - base : out.indptr[draw + 1] - base]
            for at in range(n_fixed):
                row[at] = ~at
            if led:
                row[n_fixed] = start + lead
            # Floyd's uniform subset, of the places other than the lead's.
            rest = row[n_fixed + led :]
            for at in range(len(rest)):
                last = size - led - len(rest) + at
                place = high_product(scrambled(stream, _UNIFORM + at), last + 1)
                place = either(scratch.taken_by[np.uint64(place)] > draw, last, place)
                scratch.taken_by[np.uint64(place)] = draw + 1
                rest[at] = start + place + (place >= lead)
        items = out.indices[base : out.indptr[stop]]
        for at in range(len(items)):
            items[at] = plan.pools.indices[cells[at]] if cells[at] >= 0 else plan.fixed[~cells[at]]


@inlined
def _pool(plan: Plan, source: int) -> tuple[int, int, int]:
    """Where a source's pool starts, its size, and 1 if the source takes a lead."""
    led = 1 if source < plan.n_led else 0
    pool = np.uint64(source - (1 - led) * plan.n_led)
    start = plan.pools.indptr[pool]
    return start, plan.pools.indptr[1:][pool] - start, led
