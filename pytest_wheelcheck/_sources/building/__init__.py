"""Running a build front end on a project or an sdist."""
