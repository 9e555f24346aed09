"""The phrase task as runs: its settings, what one run does, and a trained model."""
