"""Labels and answers in, typed results out. Knows no model and no file format."""
