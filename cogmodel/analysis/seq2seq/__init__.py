"""Results of the seq2seq simulations."""
