"""Hypotheses on other things than means: counts, variances, correlations and generalized regressions."""
