"""Finds the files that a wheel's code needs, by interpreting its path expressions. The code itself is never run.

Take this module, installed as demo/config.py from a wheel that has no JSON files:

    HERE = os.path.dirname(__file__)

    def load(name):
        return open(os.path.join(HERE, "data", name + ".json"))

    DEFAULTS = load("defaults")

Three stages arrive at the finding that importing the module needs demo/data/defaults.json.

**1. Outline.** `module_outline` reduces the module's syntax tree to an `Outline`, with the help of `statements` and
`expressions`. An outline is a table of *steps*, one for each expression, and for each function a list of *uses*: its
calls, returns, raises and stored values. Each use records the condition and the `try` around it. An outline depends
only on the module's text, so it is cached, and it knows nothing of the wheel. Most modules never need one: `path_words`
tells which do.

**2. Trace.** `evaluation` gives each step a *value*: a tuple of the *alternatives* that the step may be, such as
strings, paths in the wheel and functions (see `values`). `__file__` is the path 'demo/config.py', so `HERE` is 'demo'.
A part of a string that cannot be known is a marker character, which a *pattern* shows as '*'. So `load` by itself opens
'demo/data/*.json', and with the argument of the last line it opens 'demo/data/defaults.json'. The wheel's own functions
are followed from module to module. Other functions are known by name: `library` says what they return, and `actions`
what they do with a path. Conditions are evaluated too, as if the wheel were installed: `exists(path)` is false for a
file that is not shipped. `trace` chooses the functions to run, and `calls` runs them. The result is a list of
*accesses*. Each `PathAccess` has a path, an action such as READS, a line, and a *protection*, which tells whether a
condition or a handler lets the code do without the file. `search` keeps that list for all the rules.

**3. Verdict.** `missing_files` weighs all the accesses to each path that the wheel lacks. It drops a path that the code
creates itself, or that is for another system. It adds a *caveat* if the code may work without the file, and the rule
then gives a note in place of a warning. `programs` finds in the same accesses the programs that lack their executable
bit. `template_names` and `templates` cover the files that a framework finds by name, for which the code has no path.

The analysis is approximate. What it does not model becomes an unknown value, and a wholly unknown path is not reported.
Most code has nothing to do with files, so `relevance` skips statements by their text, and `path_flow` skips steps by
their names, before anything is evaluated. Fixed limits bound the alternatives of a value and the depth of calls. If a
list of files to read is cut off, the rule says that it is inconclusive (see `values.OMITTED`).
"""
