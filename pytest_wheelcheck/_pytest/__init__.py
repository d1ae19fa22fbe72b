"""The plugin's work, loaded only by a run that uses it.

`inputs` reads what the user asked for, `run` gets each wheel `once`, and `hooks` notes on each test's report what
`summary` prints. Under pytest-xdist the summary alone lives in the controller, and the reports carry all that it knows.
"""
