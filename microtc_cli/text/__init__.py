"""Normalising and tokenising: texts in, term hashes out. A change of behaviour needs a new model format."""
