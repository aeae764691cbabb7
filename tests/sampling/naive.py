"""Sampling weights by full enumeration, and by the recurrences of Diop's HAISampler paper."""

from collections import Counter
from functools import cache
from math import comb

from tests.naive import subsets


def weights(rows, measure="average_utility", min_length=1, max_length=None, containing=()):
    """{itemset: weight} for all that can be drawn. Transactions are {label: utility}."""
    found = Counter()
    for row in rows:
        for itemset in subsets(row):
            length, utility = len(itemset), sum(row[item] for item in itemset)
            if min_length <= length <= (max_length or length) and itemset >= set(containing):
                found[itemset] += {
                    "average_utility": utility / length,
                    "utility": utility,
                    "frequency": 1,
                    "area": length,
                }[measure]
    return +found


class Recurrences:
    """The paper's tables for one transaction, given as the list of its utilities."""

    def __init__(self, utilities):
        self.utilities = utilities
        self.both = cache(self.both)

    def starting(self, length, i):
        """Property 1: the summed utility of the itemsets of a length that start with item i."""
        if length == 0:
            return 0
        later = len(self.utilities) - i - 1
        return self.utilities[i] * comb(later, length - 1) + self.both(length - 1, i + 1)

    def both(self, length, i):
        """Property 1: the same for those that start with item i or with a later one."""
        if i == len(self.utilities):
            return 0
        return self.starting(length, i) + self.both(length, i + 1)

    def weight(self, least, most):
        """Property 2: the weight of the transaction."""
        return sum(self.both(length, 0) / length for length in range(least, most + 1))

    def chance(self, positions):
        """Property 3: the chance of these items given their number, decided one at a time."""
        chance, held, left = 1.0, 0, len(positions)
        for i in range(max(positions) + 1):
            later = len(self.utilities) - i - 1
            taking = held * comb(later, left - 1) + self.starting(left, i)
            share = taking / (held * comb(later + 1, left) + self.both(left, i))
            chance *= share if i in positions else 1 - share
            if i in positions:
                held, left = held + self.utilities[i], left - 1
        return chance
