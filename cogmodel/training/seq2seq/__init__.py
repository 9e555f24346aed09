"""Training seq2seq models: their loop, and the two engines behind it."""
