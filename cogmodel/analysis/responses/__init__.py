"""Files in, one checked table out: who answered what, and who is left out."""
