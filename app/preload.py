"""Imported once by the process that workers are forked from, so that each starts with everything loaded."""

from importlib import import_module

from threadpoolctl import threadpool_limits

from oddsmith.app import jobs

for module in ("statsmodels.genmod.generalized_linear_model", "statsmodels.miscmodels.ordinal_model"):
    import_module(module)

with threadpool_limits(1):
    jobs.warm_up()
