"""Plots of a result, drawn in a worker and served as SVG."""
