"""Words and pictures as the vectors that a model reads."""
