"""Drawn itemsets, whose measures in the whole database are computed when first asked for."""

from typing import Any

import numpy as np

from patterns_jit.results.itemsets import Itemsets


class Sample(Itemsets):
    """`Itemsets` with one row for each draw, in the order drawn.

    `count`, `utility` and `average_utility` refer to the whole database. They cost more than the
    draws do, so each is computed when it is first asked for.
    """

    @property
    def measures(self) -> list[str]:
        """The names of the arrays that these itemsets have."""
        times = ["times"] if "times" in self._values else []
        return [*times, "support", "count", "utility", "average_utility"]

    def _measure(self, name: str) -> np.ndarray:
        if name in ("count", "utility") and name not in self._values:
            self._values[name] = getattr(self.database, name)(self)
        return super()._measure(name)

    def _selection_type(self) -> type[Itemsets]:
        return Sample

    def __getstate__(self) -> dict[str, Any]:
        for name in ("count", "utility"):  # the last chance to ask the database
            self._measure(name)
        return super().__getstate__()
