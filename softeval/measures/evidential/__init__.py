"""Measures on the four-state masses of pairs and of objects."""
