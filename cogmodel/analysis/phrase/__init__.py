"""Results of the phrase simulations."""
