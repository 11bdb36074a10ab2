"""The folder of results, as this release and earlier ones write it."""
