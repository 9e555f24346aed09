"""The papers' studies, and the commands that run them."""
