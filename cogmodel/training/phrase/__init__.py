"""Training phrase models: their loop, and the two engines behind it."""
