"""What the modules of a wheel import, and whether the wheel or its requirements provide it."""
