"""Scores, intervals and paired tests, from predictions alone."""
