"""Bounds on a quadratic in the table of counts, from the moments of that table."""
