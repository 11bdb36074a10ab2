"""The costs between two rough clusterings, and their mean under one coupling."""
