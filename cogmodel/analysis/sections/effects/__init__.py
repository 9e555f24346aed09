"""The effects of the factors on any measure. `result` computes them, and `parts` reports them."""
