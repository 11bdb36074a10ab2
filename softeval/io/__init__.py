"""Partitions in files."""
