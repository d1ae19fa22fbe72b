"""From files that an archive lacks, or should not have, to the edit of the build configuration that mends it."""
