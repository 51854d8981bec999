"""Posts in, term hashes out, through `tokens.batches`."""

TEXT_VERSION = 1  # of the normalising and hashing, which saved models depend on
