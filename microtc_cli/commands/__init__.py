"""The commands as plain functions. Each carries its own checks, and returns a typed result."""
