"""Training models and answering with them. docs/architecture.md shows how the modules fit."""
