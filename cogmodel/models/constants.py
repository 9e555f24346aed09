"""Training's fixed settings, which the engines use and the report's Methods state."""

PHRASE_LEARNING_RATE = 1e-3
TEACHER_FORCING = 0.5
"""The share of batches in which the papers' sequential decoders are fed the target."""
MAX_GRADIENT_NORM = 1.0
"""To which the gradients of models beyond the papers are clipped."""
