"""The one way from a user's input to a measure: convert, align, weigh, and take a region."""
