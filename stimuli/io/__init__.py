"""Plumbing that the science builds on: errors, arguments, reading tables, writing files."""
