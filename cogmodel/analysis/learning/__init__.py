"""Learning studies, in which each participant has a run with their own training."""
