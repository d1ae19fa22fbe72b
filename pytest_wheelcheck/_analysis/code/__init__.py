"""What shipped Python code imports and loads, worked out without running it."""
