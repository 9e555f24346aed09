"""The sentence-choice task: its models' results, and what is particular to its participants."""
