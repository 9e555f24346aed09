"""One training loop, with a torch engine and compiled CPU kernels behind it."""
