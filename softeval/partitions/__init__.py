"""Partition kinds, the credal form that they all convert to, and matching of objects."""
