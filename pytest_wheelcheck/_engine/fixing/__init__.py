"""`wheelcheck fix`: editing the build configuration, and proving the edit by a build."""
