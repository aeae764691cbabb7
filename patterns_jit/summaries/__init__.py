"""Tolerance-closed itemsets: finding them, and recovering the frequent itemsets from them."""
