"""The utility of each cell as a product, so that a large database needs no array of them."""

from typing import Any, NamedTuple

import numpy as np

from patterns_jit.data.amounts import Amounts, magnitude, sum_fits
from patterns_jit.data.rows import Rows
from patterns_jit.engine.runner import spans

_BLOCK_CELLS = 2**16


class Pricing(NamedTuple):
    """A cell is worth its `base` times its item's entry in `prices`, in their units.

    These are whole quantities and profits, or else whole units of utility and ones.
    """

    base: np.ndarray
    prices: Amounts
    total: int  # the units in all cells

    @classmethod
    def of(
        cls, cells: Rows, n_items: int, quantity: np.ndarray, profits: np.ndarray | None
    ) -> "Pricing":
        if quantity.dtype.kind == "f":

            def utilities(at: slice) -> np.ndarray:
                return quantity[at] * (1 if profits is None else profits[cells.indices[at]])

            return cls.given(Amounts.compact(utilities, len(quantity)), n_items)
        if profits is None:
            as_is = quantity.dtype == np.int32 and sum_fits(quantity)
            return cls.given(Amounts(quantity, 0) if as_is else Amounts.of(quantity), n_items)
        steps = spans(len(quantity), max(_BLOCK_CELLS, 4 * n_items))
        blocks = [(cells.indices[start:stop], quantity[start:stop]) for start, stop in steps]
        sold = np.zeros(n_items)
        for items, part in blocks:
            sold += np.bincount(items, np.abs(part), n_items)
        prices = Amounts.of(profits, times=sold)
        return cls(quantity, prices, sum(int(prices.units[items] @ part) for items, part in blocks))

    @classmethod
    def given(cls, utilities: Amounts, n_items: int) -> "Pricing":
        ones = utilities._replace(units=np.ones(n_items, np.int64))
        return cls(utilities.units, ones, int(utilities.units.sum()))

    @property
    def decimals(self) -> int:
        return self.prices.decimals

    def value(self, units: Any) -> Any:
        """Units as users see them."""
        return self.prices.value(units)

    def multiplied(self, cells: Rows) -> Amounts:
        """The utility of each cell."""
        prices = self.prices.units
        if (prices == 1).all():
            return Amounts(self.base, self.decimals)
        if magnitude(prices) * max(magnitude(self.base), 1) < 2**31:
            prices = prices.astype(np.int32)
        units = prices[cells.indices]
        units *= self.base
        return Amounts(units, self.decimals)
