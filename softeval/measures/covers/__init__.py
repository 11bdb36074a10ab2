"""Scores of overlapping clusters, for which a set of clusters means "all of these"."""
