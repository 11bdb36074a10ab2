"""Finding the partition in a table: which rows are objects, and what each column is."""
