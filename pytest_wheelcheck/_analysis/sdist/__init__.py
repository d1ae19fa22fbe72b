"""Works out which files an sdist needs, has and lacks, without running it."""
