"""Results of pretrained language models."""
