"""Exact random draws of itemsets, in proportion to a measure."""
