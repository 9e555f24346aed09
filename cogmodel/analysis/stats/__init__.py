"""Statistics on tidy tables. The unit is always the participant or the run."""
