"""Native code held against the machines and the Pythons that the tags promise."""
