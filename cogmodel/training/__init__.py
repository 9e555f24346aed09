"""Training: for each task one loop, with a torch engine and compiled CPU kernels behind it."""
