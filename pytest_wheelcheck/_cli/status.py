"""The command's exit statuses."""

CLEAN = 0
FOUND = 1  # There are findings or differences, or a build failed.
COULD_NOT_CHECK = 2
INTERRUPTED = 130  # A shell reports this for a process that SIGINT ended.
