"""Splitting a model's scores into the parts that its terms contribute.

A model holds only the hashes of its terms, so their text comes from the posts that are explained.
"""
