"""From a SOURCE to a wheel file and its origin: a file, a build, an index or the environment."""
