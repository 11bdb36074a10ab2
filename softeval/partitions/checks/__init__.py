"""The checks that every kind applies to its ids, names, labels, matrices and row sums."""
