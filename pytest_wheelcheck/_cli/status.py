"""The command's exit statuses."""

CLEAN, FOUND, COULD_NOT_CHECK, INTERRUPTED = 0, 1, 2, 130
