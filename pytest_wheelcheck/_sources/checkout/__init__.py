"""A project folder on disk: its git repository, its source files, and the clean copy that is built."""
