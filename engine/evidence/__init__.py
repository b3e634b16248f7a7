"""From a prior, its posterior and hypotheses to Bayes factors and estimates."""
