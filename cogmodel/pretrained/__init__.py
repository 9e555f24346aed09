"""Pretrained language models as participants. A run is one prompt."""
