"""The report: its sections, and the files that it is written to."""
