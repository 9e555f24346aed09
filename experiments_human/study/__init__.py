"""A study as its folder gives it: settings, wording, items and lists, all checked."""
