"""How sure a score is: estimates, chance and differences."""
