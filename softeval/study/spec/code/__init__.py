"""The user's code that a study names: importing it, and noticing that it has changed."""
