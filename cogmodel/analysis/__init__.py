"""Scores, statistics and figures from stored answers."""
