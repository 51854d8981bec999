"""Results laid out for people: tables for the terminal, charts and HTML pages."""
