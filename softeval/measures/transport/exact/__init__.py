"""Exact values: closed forms, relabelled copies and full enumeration."""
