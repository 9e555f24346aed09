"""Running one person through a study, and storing their answers."""
