"""Machinery that knows no partition: compiling, threads, workers, pairs and assignment."""
