"""Renders verdicts. Every format escapes the text that comes from a wheel or a log."""
