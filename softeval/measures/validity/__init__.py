"""Indices that score one partition, most of them against its data, with no reference."""
