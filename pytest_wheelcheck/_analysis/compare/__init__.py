"""One wheel against another, its source, its siblings or a snapshot."""
