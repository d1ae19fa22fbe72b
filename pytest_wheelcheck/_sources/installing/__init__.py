"""A wheel in a fresh environment: choosing the Python, installing, and running commands there."""
