"""What a database says about itself, in a terminal and in a notebook."""

from html import escape

import numpy as np

from patterns_jit.data.database import Database
from patterns_jit.data.escaping import printable

_LABELS_SHOWN = 5
_LABEL_WIDTH = 30


def as_text(database: Database) -> str:
    lines = [f"  {name:<14} {value}" for name, value in _facts(database)]
    return "\n".join([_title(database), *lines])


def as_html(database: Database) -> str:
    left = 'style="text-align: left"'
    rows = "".join(
        f"<tr><th {left}>{name}</th><td {left}>{escape(value)}</td></tr>"
        for name, value in _facts(database)
    )
    # The classes keep MathJax from typesetting what lies between two dollar signs.
    classes = 'class="tex2jax_ignore mathjax_ignore"'
    return f"<div {classes}><strong>{_title(database)}</strong><table>{rows}</table></div>"


def _title(database: Database) -> str:
    transactions, items = _many(len(database), "transaction"), _many(database.n_items, "item")
    return f"Database of {transactions} and {items}"


def _facts(database: Database) -> list[tuple[str, str]]:
    cells, taxonomy, n_cells = database.cells, database.taxonomy, len(database.quantity)
    if not n_cells:
        return [("cells", "0")]
    counts = np.zeros(database.n_items, np.int64)
    np.add.at(counts, cells.indices, 1)
    common = np.argsort(-counts, kind="stable")[: min(_LABELS_SHOWN, np.count_nonzero(counts))]
    shares = [f"{_short(database.items[at])} ({counts[at] / len(database):.0%})" for at in common]
    facts = [
        ("cells", f"{n_cells:,}, a density of {100 * n_cells / len(database) / len(counts):.3g}%"),
        ("length", f"{n_cells / len(database):.1f} on average, {cells.longest:,} at most"),
        ("most common", ", ".join(shares)),
    ]
    quantity = units = database.quantity
    if database.profits is not None or database.given_utilities is not None or quantity.max() != 1:
        units = database.amounts.units
        facts.append(("total utility", f"{database.total_utility:,}"))
    if taxonomy.n_levels > 1:
        groups = _many(len(taxonomy.labels) - database.n_items, "group")
        facts.append(("levels", f"{taxonomy.n_levels}, with {groups}"))
    ungrouped = (taxonomy.parent[: database.n_items] < 0) & (taxonomy.n_levels > 1)
    oddities = [
        ((quantity < 0) | (units < 0), "negative cell", ", such as returns"),
        (units == 0, "cell", " with a utility of 0"),
        (cells.lengths == 0, "empty transaction", ""),
        (counts == 0, "item", " in no transaction"),
        (counts == len(database), "item", " in every transaction"),
        (ungrouped, "item", " in no group"),
    ]
    notes = [_many(np.count_nonzero(of), noun) + rest for of, noun, rest in oddities if of.any()]
    return facts + [("note", note) for note in notes]


def _many(number: int | np.integer, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _short(label: object) -> str:
    text = printable(label)
    return text if len(text) <= _LABEL_WIDTH else text[: _LABEL_WIDTH - 3] + "..."
