"""Run files: writing, reading, validating and scoring them."""
