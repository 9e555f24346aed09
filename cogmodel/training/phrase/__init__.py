"""Training the phrase LSTM: its loop, and the two engines behind it."""
