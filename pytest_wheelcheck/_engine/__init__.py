"""One run: choose the wheels, find the settings, gather evidence, and account for each check that was asked for."""
