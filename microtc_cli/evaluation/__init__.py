"""Scores, significance and the report. Knows nothing of models."""
