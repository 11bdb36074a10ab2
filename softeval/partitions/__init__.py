"""What a partition is: the kinds, the credal form and its views. It guesses nothing."""
