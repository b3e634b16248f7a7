"""Runs jobs in other processes, here or on a Dask cluster, so that the web process only ever waits."""
