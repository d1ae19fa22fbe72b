"""Finds the files that a wheel's code needs, by interpreting its path expressions.

1. `statements.outline_of` reduces one module to an `Outline` of what it does with paths. Outlines are cached.
2. `trace` runs the outlines against the wheel's list of files, and gives a `PathAccess` for each use of a path.
3. `missing_files`, `templates` and `programs` decide which of those are faults.
"""
