"""Hiding sensitive high-utility itemsets, and measuring what that costs."""
