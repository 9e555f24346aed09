"""The seq2seq tasks as runs: their settings, what one run does, and trained models."""
