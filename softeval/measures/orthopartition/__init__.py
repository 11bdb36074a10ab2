"""Soft purity and soft normalised mutual information."""
