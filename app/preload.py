"""Imported once by the process that workers are forked from, so that each starts with everything loaded."""

from threadpoolctl import threadpool_limits

from oddsmith.app import jobs

with threadpool_limits(1):
    jobs.warm_up()
