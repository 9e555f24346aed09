"""The Transformers of `cogmodel.models`, with their gradients and optimizers. Start at `model`.

A matrix of activations has a row for each word, and none for padding. Its width is padded to whole
panels (see `linear`) with units that stay at zero. Names that start with `d_` are gradients of the
loss. One tuple holds the same part of all blocks, along the first axis of its arrays, and `n` says
which block is meant. `training.seq2seq.transformer_layout` makes these tuples.
"""
