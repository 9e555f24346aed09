"""Participants: reading their answers, simulating them, and comparing them with models."""
