"""Indices built on the four pair counts."""
