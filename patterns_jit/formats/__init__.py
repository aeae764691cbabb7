"""Files: reading and writing databases and results."""
