"""The pairs of two credal forms: merged, visited block by block, or sampled."""
