"""The first few itemsets as a short table, for a terminal and for a notebook."""

import math
from collections.abc import Hashable, Iterable
from html import escape
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from patterns_jit.data.escaping import printable
from patterns_jit.data.labels import sort_key

if TYPE_CHECKING:
    from patterns_jit.results.itemsets import Itemsets

_SHOWN_ROWS = 10


class Preview(NamedTuple):
    """A table of printable text. The last column is aligned left, and the others right."""

    title: str
    header: list[str]
    body: list[list[str]]
    footer: str

    def text(self) -> str:
        table = [self.header, *self.body] if self.body else []
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = ["  ".join([*map(str.rjust, row[:-1], widths), row[-1]]) for row in table]
        return "\n".join(filter(None, [self.title, *lines, self.footer]))

    def html(self) -> str:
        def line(tag: str, row: list[str]) -> str:
            cells = "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row[:-1])
            return f'<tr>{cells}<{tag} style="text-align:left">{escape(row[-1])}</{tag}></tr>'

        body = "".join(line("td", row) for row in self.body)
        table = f"<table><thead>{line('th', self.header)}</thead><tbody>{body}</tbody></table>"
        # These classes keep MathJax from reading a label between dollar signs as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.title)}</b></p>'
            f"{table if body else ''}<p>{self.footer}</p></div>"
        )


def preview(itemsets: "Itemsets") -> Preview:
    """It looks only at the rows that it shows, so its cost does not grow with the result."""
    shown, n_itemsets = itemsets[:_SHOWN_ROWS], len(itemsets)
    columns = [
        list(map(str, range(len(shown)))),
        *(numbers_text(getattr(shown, name)) for name in shown.measures),
        [itemset_text(shown[position], 72) for position in range(len(shown))],
    ]
    source = counted(itemsets.n_transactions, "transaction")
    return Preview(
        f"{counted(n_itemsets, f'{printable(itemsets.kind)} itemset')} from {source}",
        ["", *map(printable, shown.measures), "itemset"],
        [list(row) for row in zip(*columns, strict=True)],
        f"... and {n_itemsets - len(shown):,} more" if n_itemsets > len(shown) else "",
    )


def itemset_text(itemset: Iterable[Hashable], width: int) -> str:
    """Sorted labels in braces, cut to about `width` characters."""
    names = [printable(label) for label in sorted(itemset, key=sort_key)]
    if len(text := ", ".join(names)) <= width:
        return f"{{{text}}}"
    ends = np.cumsum([len(name) + 2 for name in names])
    fitting = max(int(np.searchsorted(ends, width - len(", +99 more"), "right")), 1)
    text = ", ".join(names[:fitting])
    text = text if len(text) <= width else text[: width - 3] + "..."
    return f"{{{text}, +{len(names) - fitting} more}}" if fitting < len(names) else f"{{{text}}}"


def numbers_text(values: np.ndarray) -> list[str]:
    """A column with one number of decimals: enough for three digits, and for cents."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    most = max(2 - math.floor(math.log10(sizes.min())), 2) if len(sizes) else 0
    if values.dtype.kind != "f":
        return [f"{value:,}" for value in values.tolist()]
    if most > 9:
        return [f"{value:.3g}" for value in values.tolist()]
    decimals = 2 if (sizes.round(2) == sizes).all() else most
    return [f"{value:,.{decimals}f}" for value in values.tolist()]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
