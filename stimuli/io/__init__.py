"""Plumbing that the science builds on: errors, reading tables and writing files."""
