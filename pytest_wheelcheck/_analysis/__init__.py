"""What code, binaries and comparisons mean. Nothing here knows of rules or levels."""
