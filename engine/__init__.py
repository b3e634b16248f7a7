"""Numbers in, numbers out: hypotheses, models, probabilities and evidence. Needs numpy, scipy and lark only."""

VERSION = "0.2.0"
