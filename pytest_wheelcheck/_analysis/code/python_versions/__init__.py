"""Which versions of Python the code of a wheel can run on."""
