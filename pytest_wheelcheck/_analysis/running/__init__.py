"""Imports the modules of an installed wheel, and judges the failures."""
