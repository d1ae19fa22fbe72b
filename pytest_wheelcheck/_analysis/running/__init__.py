"""What importing an installed wheel shows."""
