"""Participants in any paradigm: reading their answers, and comparing them with models."""
