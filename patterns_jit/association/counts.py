"""The counts of the sides of rules, each found once."""

from collections.abc import Callable

import numpy as np

from patterns_jit.data.catalogue import Catalogue, grown
from patterns_jit.data.rows import Rows


class Counts:
    """Numbers itemsets and knows their counts. `count_rows` is asked about those that are new.

    Attributes
    ----------
    wholes : Rows
        The distinct itemsets that were given. They have the first numbers.
    """

    def __init__(
        self,
        itemsets: Rows,
        counts: np.ndarray,
        n_items: int,
        count_rows: Callable[[Rows], np.ndarray],
    ) -> None:
        self.catalogue, self._count_rows = Catalogue(n_items), count_rows
        numbers = self.catalogue.numbers(itemsets)
        self.wholes = self.catalogue.rows
        # A side starts out empty. No rule has it so, and so its count is never used.
        self.catalogue.numbers(Rows.from_lengths([0], itemsets.indices[:0]))
        self._known = len(self.catalogue)
        self._counts = np.ones(self._known)
        self._counts[numbers] = counts

    def __getitem__(self, numbers: np.ndarray) -> np.ndarray:
        if (total := len(self.catalogue)) > self._known:
            new = self.catalogue.rows.span(self._known, total)
            self._counts = grown(self._counts, total)
            self._counts[self._known : total] = self._count_rows(new)
            self._known = total
        return self._counts[numbers]
