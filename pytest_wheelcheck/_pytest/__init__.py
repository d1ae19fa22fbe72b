"""The plugin's work, loaded only by a run that uses it.

`options` turns the command line into a request, `session` gives the engine's wheels to the fixtures, and `items` shows
the checks as tests. `hooks` attaches remarks to each test's report, and `summary` prints them. Under pytest-xdist only
the summary runs in the controller, so the reports must carry all that it needs.
"""
