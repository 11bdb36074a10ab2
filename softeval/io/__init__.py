"""Bytes to a table, array or dict, and back. It parses, and infers nothing about partitions."""
