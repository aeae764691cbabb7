"""Rules by trying every split."""

from tests.naive import subsets


def rules(baskets, itemsets, min_confidence, antecedents, consequents, most_left, most_right):
    """{(antecedent, consequent): confidence}."""

    def count(itemset):
        return sum(itemset <= set(basket) for basket in baskets)

    return {
        (left, whole - left): count(whole) / count(left)
        for whole in itemsets
        for left in subsets(whole)
        if left != whole
        and count(whole) / count(left) >= min_confidence
        and left <= set(whole if antecedents is None else antecedents)
        and whole - left <= set(whole if consequents is None else consequents)
        and len(left) <= (most_left or len(whole))
        and len(whole - left) <= (most_right or len(whole))
    }
