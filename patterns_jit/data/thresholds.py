"""Users' thresholds as the whole numbers that kernels compare with. All are inclusive."""

import math
from typing import Any

from patterns_jit.data.amounts import SUM_LIMIT, as_typed
from patterns_jit.data.database import Database
from patterns_jit.engine.options import exactly_one, fraction, is_number, whole_number
from patterns_jit.errors import InputError


def count_threshold(n_transactions: int, min_support: Any, min_count: Any) -> int:
    """The least count of a frequent itemset: the smallest c with ``c / n >= min_support``."""
    if exactly_one(min_support=min_support, min_count=min_count) == "min_count":
        hint = "; for a fraction of the transactions, use min_support"
        return min(whole_number("min_count", min_count, least=1, hint=hint), SUM_LIMIT)
    hint = "; for a number of transactions, use min_count"
    return _least_part(max(n_transactions, 1), fraction("min_support", min_support, hint=hint))


def utility_threshold(database: Database, min_share: Any, min_utility: Any) -> int:
    """The least utility of a high-utility itemset, in the database's whole units."""
    if exactly_one(min_share=min_share, min_utility=min_utility) == "min_utility":
        if not is_number(min_utility) or min_utility <= 0:
            raise InputError(f"min_utility must be a number above 0, not {min_utility!r}")
        return min(math.ceil(database.pricing.prices.exact(min_utility)), SUM_LIMIT)
    fraction("min_share", min_share, hint="; for an amount, use min_utility")
    total = database.pricing.total
    if total <= 0:
        raise InputError(
            f"min_share needs a positive total utility, but the total is {database.total_utility}; "
            "use min_utility, or positive()"
        )
    return share_threshold(total, min_share)


def share_threshold(total: int, min_share: Any) -> int:
    """The least whole number of units that is `min_share` of a positive total."""
    if total < 2**52:
        return _least_part(total, float(min_share))
    return math.ceil(as_typed(min_share) * total)  # floats no longer tell neighbours apart


def _least_part(whole: int, share: float) -> int:
    part = max(math.ceil(share * whole), 1)
    while part > 1 and (part - 1) / whole >= share:
        part -= 1
    while part / whole < share:
        part += 1
    return part
