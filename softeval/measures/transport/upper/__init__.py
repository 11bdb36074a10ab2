"""Upper bounds: find one good coupling, and bound what it costs."""
