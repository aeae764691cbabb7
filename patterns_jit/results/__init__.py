"""Itemsets as results: collecting, holding and showing them."""
