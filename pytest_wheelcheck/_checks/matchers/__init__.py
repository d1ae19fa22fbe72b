"""Matchers are checks that take arguments. Each yields all its problems, and raises only when it cannot check."""
