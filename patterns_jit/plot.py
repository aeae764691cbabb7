"""Pictures of results. Each function draws on `ax`, or on a new figure, and returns the axes.

They need Matplotlib: install the ``plot`` extra.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

import patterns_jit as pj
from patterns_jit.data.database import Database
from patterns_jit.data.escaping import printable
from patterns_jit.engine.options import whole_number
from patterns_jit.errors import InputError
from patterns_jit.results.display import counted, itemset_text, numbers_text
from patterns_jit.results.itemsets import Itemsets

try:
    from matplotlib import pyplot, ticker
    from matplotlib.axes import Axes
except ModuleNotFoundError as error:
    error.add_note("patterns_jit.plot needs Matplotlib: pip install 'patterns-jit[plot]'")
    raise

__all__ = ["hiding", "rules", "sample", "thresholds", "tolerance", "top"]

# Okabe and Ito's colours, which stay apart under colour blindness.
_BLUE, _ORANGE, _RED, _GREEN = "#0072B2", "#E69F00", "#D55E00", "#009E73"
_STATUS_STYLES = {
    "kept": ("kept", "0.65", "."),
    "lost": ("lost", _ORANGE, "v"),
    "artificial": ("artificial", _GREEN, "^"),
    "hidden": ("sensitive, hidden", _BLUE, "o"),
    "exposed": ("sensitive, exposed", _RED, "X"),
}
# More points than this only cover each other.
_MOST_POINTS = 20_000
# A label with dollar signs or backslashes is not a formula.
_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}


def top(itemsets: Itemsets, n: int = 15, *, by: str | None = None, ax: Axes | None = None) -> Axes:
    """Bars for the `n` itemsets that rank highest. Repeated draws share a bar.

    Parameters
    ----------
    itemsets : Itemsets
    n : int
    by : str, optional
        As in `Itemsets.sort`.
    ax : matplotlib.axes.Axes, optional

    Examples
    --------
    >>> import patterns_jit as pj
    >>> pj.plot.top(pj.closed(pj.datasets.shop(), min_support=0.05), 5).get_title("left")
    'The top 5 of 134 closed itemsets'
    """
    if _require(itemsets, Itemsets, "a result such as pj.closed(...)").kind == "sampled":
        itemsets = itemsets.unique()
    by = by or itemsets.main_measure
    best = itemsets.sort(by)[: whole_number("n", n, least=1)]
    whole = counted(len(itemsets), f"{printable(itemsets.kind)} itemset")
    names = [itemset_text(itemset, 48) for itemset in best]
    width, height = 5 + 0.09 * max(map(len, names), default=0), 1.2 + 0.28 * max(len(best), 3)
    title = f"The top {len(best)} of {whole}" if len(best) < len(itemsets) else whole
    ax = _axes(ax, title, width=width, height=height)
    values, places = getattr(best, by), range(len(best))
    ax.bar_label(
        ax.barh(places, values, color=_BLUE), numbers_text(values), padding=3, size="small"
    )
    ax.set_yticks(places, names, **_AS_TEXT)
    ax.set(xlabel=by.replace("_", " "), ylim=(max(len(best), 1) - 0.4, -0.6), xmargin=0.15)
    ax.xaxis.set_major_formatter(_number)
    ax.locator_params("x", nbins=5)
    return ax


def thresholds(db: Any, *, ax: Axes | None = None) -> Axes:
    """About how many frequent itemsets each minimum support yields.

    Parameters
    ----------
    db : Database or pandas.DataFrame
        A database, or what `estimate_counts` gave for one.
    ax : matplotlib.axes.Axes, optional

    Examples
    --------
    >>> import patterns_jit as pj
    >>> pj.plot.thresholds(pj.datasets.census()).get_xlabel()
    'min_support'
    """
    frame = db if hasattr(db, "min_support") else pj.estimate_counts(db)
    frame = frame[frame["itemsets"] > 0].sort_values("min_support")
    ax = _axes(ax, "What each threshold would yield")
    ax.plot(frame["min_support"], frame["itemsets"], "o-", color=_BLUE)
    ax.set(xlabel="min_support", ylabel="frequent itemsets, estimated")
    _log_scale(ax, "x")
    _log_scale(ax, "y")
    ax.grid(color="0.9")
    return ax


def tolerance(
    db: Database,
    *,
    deltas: Sequence[float] = (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3),
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """The size of a summary, and the mean relative error of its estimates, against delta.

    It mines the frequent itemsets to compare with, so they must fit in memory.

    Parameters
    ----------
    db : Database
    deltas : sequence of float
    ax : matplotlib.axes.Axes, optional
    **options
        The threshold, and other options of `summarize` but its limits on lengths and items.

    Returns
    -------
    matplotlib.axes.Axes
        Those of the size. The error is on their twin.

    Examples
    --------
    >>> import patterns_jit as pj
    >>> pj.plot.tolerance(pj.datasets.census(), min_support=0.4).get_ylabel()
    'itemsets in the summary'
    """
    if limits := sorted(options.keys() & {"min_length", "max_length", "containing"}):
        raise InputError(f"only a whole summary gives estimates; leave out {', '.join(limits)}")
    frequent = pj.frequent(db, **{key: options[key] for key in options.keys() - {"method"}})
    checked, deltas = frequent[_thinned(len(frequent))], sorted(deltas)
    sizes, errors = [], []
    for delta in deltas:
        summary = pj.summarize(db, delta=delta, **options)
        misses = np.abs(summary.estimate(checked) / checked.count - 1)
        sizes.append(len(summary))
        errors.append(misses.sum() / max(len(misses), 1))
    ax = _axes(ax, f"Summaries of {counted(len(frequent), 'frequent itemset')}")
    twin = ax.twinx()
    twin.spines["top"].set_visible(False)
    for axes, values, style, color, name in (
        (ax, sizes, "o-", _BLUE, "itemsets in the summary"),
        (twin, errors, "s--", _RED, "mean error of an estimated count"),
    ):
        axes.plot(deltas, values, style, color=color, clip_on=False)
        axes.set_ylabel(name, color=color)
        axes.tick_params("y", labelcolor=color)
        axes.set_ylim(bottom=0)
    ax.set_xlabel("delta")
    ax.yaxis.set_major_formatter(_number)
    twin.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    return ax


def sample(draws: Itemsets, *, ax: Axes | None = None) -> Axes:
    """The utilities of drawn itemsets by their length, with each length's share of the draws.

    Parameters
    ----------
    draws : Itemsets
    ax : matplotlib.axes.Axes, optional

    Examples
    --------
    >>> import patterns_jit as pj
    >>> pj.plot.sample(pj.sample(pj.datasets.shop(), 500, max_length=4)).get_title("left")
    '500 draws'
    """
    _require(draws, Itemsets, "the result of pj.sample(...)")
    times = draws.times if "times" in draws.measures else np.ones(len(draws), np.int64)
    owners = np.searchsorted(np.cumsum(times), _thinned(times.sum(), 3000), "right")
    shown = draws[owners]
    ax = _axes(ax, counted(times.sum(), "draw"))
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(shown))
    ax.scatter(shown.length + jitter, shown.utility, s=9, color=_BLUE, alpha=0.35, linewidths=0)
    seen = np.unique(shown.length)
    medians = [np.median(shown.utility[shown.length == length]) for length in seen]
    ax.hlines(medians, seen - 0.38, seen + 0.38, color=_RED, linewidth=2, label="median")
    ax.set(xlabel="length", ylabel="utility in the whole database")
    _log_scale(ax, "y")
    shares = np.bincount(draws.length, times) / max(times.sum(), 1)
    if len(lengths := np.flatnonzero(shares)) <= 12:
        ax.set_xticks(lengths, [f"{length}\n{shares[length]:.1%}" for length in lengths])
        ax.set_xlabel("length, and its share of the draws")
    _legend(ax)
    return ax


def hiding(result: Any, *, ax: Axes | None = None) -> Axes:
    """Each itemset's utility before and after hiding, against the threshold.

    Parameters
    ----------
    result : Hidden or Audit
    ax : matplotlib.axes.Axes, optional

    Examples
    --------
    >>> import patterns_jit as pj
    >>> hidden = pj.hide(pj.datasets.shop(500), [["beer", "steak"]], min_share=0.02)
    >>> pj.plot.hiding(hidden).get_xlabel()
    'utility before'
    """
    audit = result.audit() if isinstance(result, pj.Hidden) else result
    _require(audit, pj.Audit, "the result of pj.hide(...) or pj.audit(...)")
    ax = _axes(ax, "What hiding did to the high-utility itemsets", width=8)
    for status, (name, color, marker) in _STATUS_STYLES.items():
        if len(members := np.flatnonzero(audit.status == status)):
            shown, label = members[_thinned(len(members))], f"{name} ({len(members):,})"
            points = audit.before[shown], audit.after[shown]
            ax.scatter(*points, s=22, color=color, marker=marker, linewidths=0, label=label)
    ax.axhline(audit.threshold_after, color="black", linestyle="--", linewidth=1, label="threshold")
    ax.axvline(audit.threshold, color="black", linestyle="--", linewidth=1)
    # The decisions lie close to the threshold, and the largest utilities far above it.
    _log_scale(ax, "x", linear_below=audit.threshold)
    _log_scale(ax, "y", linear_below=audit.threshold_after)
    ax.set(xlabel="utility before", ylabel="utility after")
    _legend(ax)
    return ax


def rules(frame: Any, *, ax: Axes | None = None) -> Axes:
    """Rules by support and confidence, coloured by lift.

    Parameters
    ----------
    frame : pandas.DataFrame
        What `rules` gave, or some of its rows.
    ax : matplotlib.axes.Axes, optional

    Examples
    --------
    >>> import patterns_jit as pj
    >>> found = pj.rules(pj.frequent(pj.datasets.shop(), min_support=0.02))
    >>> pj.plot.rules(found).get_ylabel()
    'confidence'
    """
    if not {"support", "confidence", "lift"} <= set(getattr(frame, "columns", ())):
        raise InputError(f"expected the frame of pj.rules(...), not this {type(frame).__name__}")
    shown = frame.iloc[_thinned(len(frame))].sort_values("lift")
    title = counted(len(frame), "estimated rule" if "estimated" in frame else "rule")
    ax = _axes(ax, title if len(shown) == len(frame) else f"{len(shown):,} of {title}")
    points = ax.scatter(shown["support"], shown["confidence"], 14, shown["lift"], linewidths=0)
    points.set_cmap("viridis_r")
    ax.figure.colorbar(points, ax=ax, label="lift")
    ax.set(xlabel="support", ylabel="confidence")
    _log_scale(ax, "x")
    return ax


def _require(value: Any, kind: type, what: str) -> Any:
    if not isinstance(value, kind):
        raise InputError(f"expected {what}, not {type(value).__name__}")
    return value


def _axes(ax: Axes | None, title: str, *, width: float = 7, height: float = 4.2) -> Axes:
    if ax is None:
        ax = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    ax.set_title(title, loc="left", **_AS_TEXT)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _legend(ax: Axes) -> None:
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _thinned(total: int, most: int = _MOST_POINTS) -> np.ndarray:
    """All positions below `total`, or a fixed random choice of `most` of them."""
    return np.sort(np.random.default_rng(0).choice(total, min(total, most), replace=False))


def _log_scale(ax: Axes, name: str, *, linear_below: float = 0) -> None:
    """A logarithmic axis, where the data spans enough for one, with plainly written ticks."""
    axis, set_scale = (ax.xaxis, ax.set_xscale) if name == "x" else (ax.yaxis, ax.set_yscale)
    least, most = axis.get_data_interval()
    least = linear_below or least
    if most > 10 * least > 0:
        steps = (1, 2, 5) if most < 60 * least else (1, 3) if most < 1000 * least else (1,)
        locator: ticker.Locator = ticker.LogLocator(subs=steps)
        if linear_below:
            set_scale("symlog", linthresh=linear_below, linscale=0.6)
            ticks = np.asarray(locator.tick_values(least, most))
            locator = ticker.FixedLocator([0, *ticks[ticks >= least / 2]])
        else:
            set_scale("log")
        axis.set_major_locator(locator)
        axis.set_minor_locator(ticker.NullLocator())
        ax.autoscale(axis="x" if name == "x" else "y")
    axis.set_major_formatter(_number)


def _number(value: float, position: float) -> str:
    return f"{value:,.9g}"
