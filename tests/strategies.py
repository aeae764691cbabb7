"""Small random databases for property tests."""

from hypothesis import strategies as st

ITEMS = "abcdefg"
GROUPS = "PQRS"


def baskets(items=ITEMS, max_rows=14):
    return st.lists(st.lists(st.sampled_from(items), unique=True), max_size=max_rows)


def quantity_rows(least=1, most=9, items=ITEMS, max_rows=10):
    quantities = st.integers(least, most).filter(bool)
    row = st.dictionaries(st.sampled_from(items), quantities, max_size=len(items))
    return st.lists(row, min_size=1, max_size=max_rows).filter(any)


@st.composite
def taxonomies(draw, rows):
    """An unbalanced {child: parent} forest, with unsold leaves and items without a parent."""
    parents = {item: draw(st.sampled_from([None, *GROUPS])) for item in ITEMS}
    for position, group in enumerate(GROUPS):
        parents[group] = draw(st.sampled_from([None, *GROUPS[position + 1 :]]))
    parents = {child: parent for child, parent in parents.items() if parent}
    return parents if any(item in parents for row in rows for item in row) else {}
