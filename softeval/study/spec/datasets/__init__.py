"""The data sets that a study can name: shipped, generated, in a file or on OpenML."""
