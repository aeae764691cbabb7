"""The names that an SPMF file gives its numbers, in lines such as ``@ITEM=1=apple``."""

from collections.abc import Collection, Hashable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patterns_jit.data.escaping import unguarded
from patterns_jit.data.labels import Pairs
from patterns_jit.data.lookups import Lookup, parent_table, profit_table
from patterns_jit.data.rows import read_only
from patterns_jit.errors import InputError
from patterns_jit.formats.arrow_labels import in_order, is_blank, mended
from patterns_jit.formats.files import TextFile
from patterns_jit.formats.lines import glued, number_texts, picked, texts


class ItemNames:
    """Turns the numbers of a file, and of its profit table and taxonomy, into labels.

    A name that two numbers in use share gets the number added, as in ``orange (2)``.
    """

    def __init__(self, source: TextFile, lines: list[str], items: np.ndarray, tree: Lookup) -> None:
        self._named, self._names = _declared(source, lines)
        parents = Pairs([], []) if tree is None else parent_table(tree, items)
        if not isinstance(parents, Pairs):
            raise InputError("a file with @ITEM lines takes a taxonomy of child, parent lines")
        numbers = texts(items.tolist()) if items.dtype == object else number_texts(items)
        if by_number := bool(parents.keys) and not self._is_by_name(parents):
            nodes = texts(map(str, {*parents.keys, *parents.values}))
            groups = pc.and_not(pc.is_in(self._named, nodes), pc.is_in(self._named, numbers))
            numbers = pa.concat_arrays([numbers, self._named.filter(groups)])
        names = self._names.take(pc.index_in(numbers, self._named))
        labels, positions = in_order(pc.coalesce(names, numbers))
        if len(labels) < len(numbers):
            shared = pa.array(np.bincount(positions)[positions] > 1)
            names = pc.if_else(shared, glued(names, " (", numbers, ")"), names)
            labels, positions = in_order(pc.coalesce(names, numbers))
        #: The labels of items and groups, and the number of each.
        self.numbers = labels[positions], numbers
        is_item = np.zeros(len(labels), bool)
        is_item[positions[: len(items)]] = True
        #: The sorted labels of the items, and the position among them of each of `items`.
        self.items = read_only(labels[is_item])
        self.positions = (np.cumsum(is_item, dtype=np.int32) - 1)[positions[: len(items)]]
        self.taxonomy: Lookup = parents
        if by_number:
            pairs = zip(self._labelled(parents.keys), self._labelled(parents.values), strict=True)
            self.taxonomy = dict(pairs)

    def profits(self, profits: Lookup) -> Lookup:
        table = None if profits is None else profit_table(profits, self.items)
        if table is None or self._is_by_name(table):
            return table
        return dict(zip(self._labelled(table.keys), table.values, strict=True))

    @cached_property
    def _label_of(self) -> dict[str, Hashable]:
        labels, numbers = self.numbers
        return dict(zip(numbers.to_pylist(), labels.tolist(), strict=True))

    def _labelled(self, numbers: Collection[Any]) -> Iterator[Any]:
        return map(self._label_of.get, map(str, numbers), numbers)

    def _is_by_name(self, table: Pairs) -> bool:
        """A table that uses the names may have others, such as 7, that only look like numbers."""
        keys = texts(map(str, table.keys))
        return bool(pc.is_in(keys.filter(pc.is_in(keys, self._names)), self._named).false_count)


def _declared(source: TextFile, lines: list[str]) -> tuple[pa.Array, pa.Array]:
    """The numbers and the names, from texts of ``number=name`` lines."""
    pairs = pc.split_pattern(pc.split_pattern(texts(lines), "\n").flatten(), "=", max_splits=1)
    cells = pc.utf8_trim_whitespace(pairs.flatten())
    numbers, names = (picked(cells, np.arange(at, len(cells), 2)) for at in (0, 1))
    filled = pc.invert(is_blank(names))
    numbers, names = numbers.filter(filled), mended(names.filter(filled), "[^'].*", unguarded)
    if len(distinct := numbers.unique()) == len(numbers):
        return numbers, names
    firsts = names.take(pc.index_in(numbers, numbers))
    for at in pc.indices_nonzero(pc.not_equal(firsts, names))[:1].to_pylist():
        number, first, other = (column[at].as_py() for column in (numbers, firsts, names))
        raise InputError(f"{source}: item {number!r} is named {first!r} and {other!r}")
    return distinct, names.take(pc.index_in(distinct, numbers))
