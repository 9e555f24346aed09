"""Looking inside a model: what its layers compute, recorded without changing it."""
