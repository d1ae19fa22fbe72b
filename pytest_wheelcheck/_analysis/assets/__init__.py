"""The files that are not Python, and the Django apps that hold many of them."""
