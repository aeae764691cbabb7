"""Timing two programs side by side, and printing the ratios."""

from statistics import geometric_mean
from time import perf_counter


def best_times(*functions, repeats=3, patience=2.0):
    """The least seconds of each function. They take turns, so noise falls on all alike.

    One that has used `patience` seconds is not run again.
    """
    times = [[] for _ in functions]
    for _ in range(repeats):
        for function, spent in zip(functions, times, strict=True):
            if sum(spent) < patience:
                start = perf_counter()
                result = function()
                spent.append(perf_counter() - start)
                del result
    return [min(spent) for spent in times]


def print_row(*cells):
    """One row of a Markdown table."""
    shown = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def print_header(*names):
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_mean(name, ratios):
    if ratios:
        print(f"{name}: geometric mean {geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x")
