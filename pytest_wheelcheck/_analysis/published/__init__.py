"""What popular published projects provide and require."""
