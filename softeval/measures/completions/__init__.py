"""Searches over completions: ways to give each object one cluster out of its set."""
