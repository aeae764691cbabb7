"""A tour of the three tasks on generated data, in one screen."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator

import numpy as np

import patterns_jit as pj

_SUPPORT, _DELTA = 0.3, 0.05
_DRAWS = 100_000
_SHARE, _SECRET = 0.015, ["steak", "charcoal"]


def story() -> Iterator[str]:
    """The lines of the tour, each as soon as it is known."""
    yield "The data is generated. Only the first run has to wait for the compiler."
    for part in (_summarise, _sample, _hide):
        yield ""
        yield from part()
    yield ""
    yield "Next, with your own data: patterns-jit info FILE, and patterns-jit --help"


def _summarise() -> Iterator[str]:
    survey = pj.datasets.census()
    yield f"SUMMARISE  a survey of {len(survey):,} people, with {survey.cells.longest} answers each"
    frequent = pj.frequent(survey, min_support=_SUPPORT)
    yield f"  {len(frequent):,} sets of answers are each shared by {_SUPPORT:.0%} of them or more."
    summary = pj.summarize(survey, min_support=_SUPPORT, delta=_DELTA)
    error = np.abs(summary.estimate(frequent) / frequent.count - 1).mean()
    yield f"  A summary of {len(summary):,} stands for them all. Without the data, it gives back"
    yield f"  their counts with a mean error of {error:.2%}."


def _sample() -> Iterator[str]:
    shop = pj.datasets.shop()
    yield f"SAMPLE  a shop's {len(shop):,} baskets, worth {shop.total_utility:,.0f}"
    draws = pj.sample(shop, _DRAWS, min_length=2, max_length=3, seed=0)
    yield f"  {_DRAWS:,} draws of 2 or 3 products, in proportion to their takings per product."
    yield "  No threshold is needed, and what earns most comes up most:"
    for itemset, times in Counter(draws).most_common(3):
        takings = shop.utility([itemset])[0]
        yield f"    {_named(itemset):<30} drawn {times:>5,} times, takings {takings:>7,.0f}"


def _hide() -> Iterator[str]:
    shop = pj.datasets.shop()
    yield f"HIDE  {_named(_SECRET)}, before the baskets are shared"
    hidden = pj.hide(shop, [_SECRET], min_share=_SHARE)
    audit = hidden.audit()
    before, after = (data.utility([_SECRET])[0] for data in (shop, hidden.database))
    threshold = f"{_SHARE:.1%} of all takings ({audit.threshold:,.0f})"
    yield f"  Mining at {threshold} finds it, at {before:,.0f}."
    yield (
        f"  Lowering {len(hidden.edits):,} of {shop.quantities.nnz:,} quantities takes it to "
        f"{after:,.0f}, supersets included."
    )
    kept, takings = f"{1 - audit.missing_cost:.1%}", f"{audit.utility_similarity:.1%}"
    yield f"  {kept} of the other patterns remain, and {takings} of the takings."


def _named(itemset: Iterable[Hashable]) -> str:
    return " + ".join(sorted(map(str, itemset)))
