"""Utilities that several test modules share."""
