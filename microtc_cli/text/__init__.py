"""Posts in, term hashes out, through `tokens.batches`."""

# Of the reading, normalising and hashing, which saved models depend on. A new version only mends misread text, so
# older models use it too.
TEXT_VERSION = 3
