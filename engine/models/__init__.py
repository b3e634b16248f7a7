"""From data or summary statistics to a prior and its posterior."""
