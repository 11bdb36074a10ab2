"""Doing one fit or one score, in this process, in a worker or on a Dask cluster."""
