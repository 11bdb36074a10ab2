"""Scores for which a set of clusters means "one of these"."""
