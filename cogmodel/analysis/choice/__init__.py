"""The sentence-choice task."""
