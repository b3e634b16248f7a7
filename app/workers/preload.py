"""Imported once by the process that workers are forked from, so that each starts with everything loaded."""

import gc
from importlib import import_module

from threadpoolctl import threadpool_limits

from oddsmith.app import pages
from oddsmith.app.workers import child, jobs  # noqa: F401

for module in (
    "oddsmith.app.live",
    "oddsmith.app.reports.exports",
    "oddsmith.app.reports.word",
    "statsmodels.genmod.generalized_linear_model",
):
    import_module(module)

pages.compile_templates()
with threadpool_limits(1):
    jobs.warm_up()
gc.freeze()  # the workers then share these pages, and no collection walks them
