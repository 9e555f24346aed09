"""Pretrained language models as participants: under prompts, or on a choice list."""
