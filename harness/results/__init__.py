"""Finished evaluations: their format, storage and comparison."""
