"""Reconciling repeated runs."""
