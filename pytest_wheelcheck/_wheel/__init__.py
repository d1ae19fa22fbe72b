"""Reading a wheel. Nothing here judges it, and nothing here runs its code."""
