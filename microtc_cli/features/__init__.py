"""Counts, vocabularies and weightings."""
