"""Small random databases, with options for the miner."""

from hypothesis import strategies as st

import patterns_jit as pj
from tests import strategies
from tests.naive import lineage
from tests.utility import naive


def priced(rows, profits):
    return [{item: quantity * profits[item] for item, quantity in row.items()} for row in rows]


@st.composite
def problems(draw):
    """A database, its rows of utilities, its taxonomy, and options for the miner."""
    rows = draw(strategies.quantity_rows(least=draw(st.sampled_from([1, -3, -9]))))
    parents = draw(st.just({}) | strategies.taxonomies(rows))
    profits = {item: draw(st.sampled_from([1, 2, 7, 0, -1])) for item in strategies.ITEMS}
    db = pj.Database.from_transactions(rows, profits=profits, taxonomy=parents or None)
    options = {"same_depth": draw(st.booleans()), "min_length": draw(st.sampled_from([1, 1, 2, 3]))}
    if draw(st.booleans()):
        options["max_length"] = options["min_length"] + draw(st.integers(0, 2))
    if draw(st.booleans()):
        depths = st.integers(1, naive.n_levels(rows, parents))
        options["levels"] = draw(st.lists(depths, min_size=1))
    if draw(st.booleans()):
        nodes = sorted({node for row in rows for item in row for node in lineage(item, parents)})
        chosen = draw(st.lists(st.sampled_from(nodes), max_size=2, unique=True))
        above = {group for node in chosen for group in lineage(node, parents)[:-1]}
        options["containing"] = [node for node in chosen if node not in above]
    return db, priced(rows, profits), parents, options
