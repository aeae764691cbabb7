"""The names that an SPMF file gives its numbers, in lines such as ``@ITEM=1=apple``."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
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
        self, source: TextFile, lines: Iterable[tuple[str, str]], items: np.ndarray, tree: Lookup
    ) -> None:
        names: dict[str, str] = {}
        for number, name in lines:
            if name and (other := names.setdefault(number, unguarded(name))) != unguarded(name):
                raise InputError(f"{source}: item {number!r} is named {other!r} and {name!r}")
        parents = {} if tree is None else parent_table(tree, items)
        if not isinstance(parents, Mapping):
            raise InputError("a file with @ITEM lines takes a taxonomy of child, parent lines")
        self._only_names = set(names.values()) - names.keys()
        nodes = [] if self._is_by_name(parents) else [*parents, *parents.values()]
        unnamed = set(map(str, items.tolist())) - names.keys()
        used = names.keys() & map(str, [*items.tolist(), *nodes])
        uses = Counter([*unnamed, *map(names.get, used)])
        self._labels = {number: number for number in unnamed} | {
            number: names[number] + (f" ({number})" if uses[names[number]] > 1 else "")
            for number in sorted(used)
        }
        self.numbers: dict[Hashable, Hashable] = {b: a for a, b in self._labels.items()}
        self.taxonomy = (
            {self.label(a): self.label(b) for a, b in parents.items()} if nodes else parents
        )

    def label(self, number: Any) -> Any:
        return self._labels.get(str(number), number)

    def profits(self, profits: Lookup) -> Lookup:
        table = None if profits is None else profit_table(profits)
        if table is None or self._is_by_name(table):
            return table
        return {self.label(item): profit for item, profit in table.items()}

    def _is_by_name(self, table: Mapping[Hashable, Any]) -> bool:
        """A table that uses the names may have others, such as 7, that only look like numbers."""
        return not self._only_names.isdisjoint(map(str, table))
