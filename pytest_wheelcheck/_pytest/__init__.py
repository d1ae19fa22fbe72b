"""The plugin's work, loaded only by a run that uses it.

`options` makes a request of the command line, `session` hands the engine's wheels to fixtures, and `items` shows its
checks as tests. `hooks` notes on each test's report what `summary` prints. Under pytest-xdist the summary alone lives
in the controller, and the reports carry all that it knows.
"""
