"""Verdicts, written out. Text from a wheel or a log stays text in every format."""
