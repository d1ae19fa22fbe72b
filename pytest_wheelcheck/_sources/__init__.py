"""Turning a SOURCE into a wheel file and its origin. A wheel comes from disk, a build, an index or an installation."""
