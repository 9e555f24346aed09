"""The page, its files, and the parts that all tasks share."""
