"""The compiled loop over all pairs of objects."""
