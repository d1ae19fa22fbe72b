"""The files that a wheel's code needs.

`statements.outline_of` reduces one module to what it does with paths. `trace` runs those outlines against the wheel's
list of files, and `needs` and `programs` judge what they touch.
"""
