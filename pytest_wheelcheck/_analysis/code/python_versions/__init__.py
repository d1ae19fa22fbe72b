"""Finds the versions of Python that a wheel admits, but that its code cannot run on.

`syntax`, `library_use`, `type_use` and `forward_references` each read one module, and give a `VersionNeed` for each
use of a feature that some versions lack. The needs are cached with the module's summary, so they do not depend on the
wheel. `versions` then compares them with the versions that the wheel is for, which come from `pythons`. `standard`
has the table of what each version added to the standard library or removed from it.
"""
