"""Finding a good config for each language and trait."""
