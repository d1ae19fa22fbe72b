"""Working out the edit of a build configuration that adds missing files to an archive, or removes unwanted ones."""
