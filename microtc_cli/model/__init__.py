"""From counted terms to a trained classifier, its file, and its answers."""
