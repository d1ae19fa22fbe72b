"""Compares a wheel with another wheel, its source, the other wheels of its release or a snapshot."""
