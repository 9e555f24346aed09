"""The seq2seq models of `cogmodel.models`, with their gradients and SGD. Start at `model`.

A matrix of activations has a row for each word of each sentence, or for each node of each tree.
Its width is padded to whole panels (see `linear`) with units that stay at zero. Names that start
with `d_` are gradients of the loss. Parts are connected by sharing matrices, which
`training.seq2seq.kernel_layout` arranges.
"""
