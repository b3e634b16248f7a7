"""The mass of constraints under a distribution, in logs and with its error."""
