"""Analyses a wheel's files that are not Python: web pages, templates, translations, scripts and Django apps."""
