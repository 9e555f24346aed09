"""The phrase task as runs: its settings, and what one run does."""
