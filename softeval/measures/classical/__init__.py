"""The classical scores of a contingency table, which soft memberships fill with fractions."""
