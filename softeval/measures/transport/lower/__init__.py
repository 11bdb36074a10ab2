"""Lower bounds, which must hold under every coupling."""
