"""Finding the partition in fits, models, lists, dicts and images."""
