import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from patterns_jit.data.catalogue import Catalogue, once_each
from patterns_jit.data.rows import Rows

ITEMSETS = st.lists(st.lists(st.integers(0, 5), unique=True), min_size=1, max_size=40)


def rows_of(lists):
    return Rows.from_lengths(list(map(len, lists)), np.array([i for row in lists for i in row]))


@given(ITEMSETS, ITEMSETS, st.randoms())
def test_numbers_follow_first_appearance(first, second, random):
    catalogue, known = Catalogue(6), {}

    def expected(itemsets):
        return [known.setdefault(frozenset(itemset), len(known)) for itemset in itemsets]

    for itemsets in first, second:
        numbers = catalogue.numbers(rows_of(itemsets))
        assert numbers.tolist() == expected(itemsets)
        items = [random.randrange(6) for _ in itemsets]
        toggled = [set(itemset) ^ {item} for itemset, item in zip(itemsets, items, strict=True)]
        assert catalogue.toggled(numbers, np.array(items, np.int32), 6).tolist() == expected(
            toggled
        )
    assert [frozenset(catalogue.rows.row(n).tolist()) for n in range(len(catalogue))] == list(known)


def test_equal_hashes_do_not_merge_different_itemsets():
    catalogue = Catalogue(6)
    catalogue.numbers(rows_of([[0, 1]]))
    catalogue.rows.indices[1] = 2  # now another itemset stands under the hash of {0, 1}
    assert catalogue.numbers(rows_of([[1, 0], [0, 1]])).tolist() == [1, 1]


@given(ITEMSETS)
def test_a_repeated_itemset_is_measured_once(itemsets):
    sizes = []

    def measure(rows):
        sizes.append(rows.n_rows)
        return rows.sums(1 << rows.indices)

    masks = [sum(1 << item for item in itemset) for itemset in itemsets]
    assert once_each(measure, rows_of(itemsets), 6).tolist() == masks
    assert sizes == [len(set(masks))]
