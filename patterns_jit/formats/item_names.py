"""The names that an SPMF file gives its numbers, in lines such as ``@ITEM=1=apple``."""

from collections import Counter
from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from patterns_jit.data.escaping import unguarded
from patterns_jit.data.lookups import Lookup, parent_table, profit_table
from patterns_jit.errors import InputError
from patterns_jit.formats.files import TextFile


class ItemNames:
    """Turns the numbers of a file, and of its profit table and taxonomy, into labels.

    A name that two numbers in use share gets the number added, as in ``orange (2)``.
    """

    def __init__(
        self, source: TextFile, lines: list[tuple[str, str]], items: np.ndarray, tree: Lookup
    ) -> None:
        names = {number: unguarded(name) for number, name in lines if name}
        for number, name in lines if len(names) < len(lines) else ():
            if name and names[number] != unguarded(name):
                raise InputError(
                    f"{source}: item {number!r} is named {name!r} and {names[number]!r}"
                )
        self._names = names
        parents = {} if tree is None else parent_table(tree, items)
        if not isinstance(parents, Mapping):
            raise InputError("a file with @ITEM lines takes a taxonomy of child, parent lines")
        nodes = [] if not parents or self._is_by_name(parents) else [*parents, *parents.values()]
        numbers = list(map(str, items.tolist()))
        numbers += sorted((names.keys() & map(str, nodes)).difference(numbers)) if nodes else []
        labels = list(map(names.get, numbers, numbers))
        if len(uses := Counter(labels)) < len(labels):
            labels = [
                f"{label} ({number})" if uses[label] > 1 and number in names else label
                for number, label in zip(numbers, labels, strict=True)
            ]
        #: The label of each of `items`, and the number of each label.
        self.items = labels[: len(items)]
        self.numbers: dict[Hashable, Hashable] = dict(zip(labels, numbers, strict=True))
        self.taxonomy = (
            {self._label(a): self._label(b) for a, b in parents.items()} if nodes else parents
        )

    @cached_property
    def _labels(self) -> dict[Hashable, Hashable]:
        return {number: label for label, number in self.numbers.items()}

    def _label(self, number: Any) -> Any:
        return self._labels.get(str(number), number)

    def profits(self, profits: Lookup, items: np.ndarray) -> Lookup:
        table = None if profits is None else profit_table(profits, items)
        if table is None or self._is_by_name(table):
            return table
        return {self._label(item): profit for item, profit in table.items()}

    def _is_by_name(self, table: Mapping[Hashable, Any]) -> bool:
        """A table that uses the names may have others, such as 7, that only look like numbers."""
        return not set(self._names.values()).difference(self._names).isdisjoint(map(str, table))
