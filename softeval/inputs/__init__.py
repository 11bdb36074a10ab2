"""Every inference from what a user brings to a partition, for files and objects alike."""
