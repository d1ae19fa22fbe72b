"""What an sdist needs, has and lacks, worked out without running it."""
