"""Measuring a population from a small labelled sample, and a classifier's answers for everyone."""
