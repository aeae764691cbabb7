"""Frequent, closed, maximal and tolerance-closed itemsets, from one search."""
