"""Sentences that people read word by word or rate, against a model's surprisal."""
