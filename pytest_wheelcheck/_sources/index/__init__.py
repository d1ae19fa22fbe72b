"""Finding and downloading published files."""
