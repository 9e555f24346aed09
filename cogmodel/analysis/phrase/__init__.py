"""The phrase task: its simulations, and what is particular to its participants."""
