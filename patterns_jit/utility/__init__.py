"""High-utility itemsets at every level of a taxonomy."""
