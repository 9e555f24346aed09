"""The analyses of a report, a module each."""
