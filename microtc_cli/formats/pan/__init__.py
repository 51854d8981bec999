"""PAN's files in and out: authors, truth and runs."""
