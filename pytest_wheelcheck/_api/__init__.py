"""The public classes: thin, and documented in full. The work is done in the layers below."""
