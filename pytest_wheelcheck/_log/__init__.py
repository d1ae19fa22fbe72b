"""Build logs as data.

`source` gives the bytes, `decode` the text, `unwrap` and `prefixes` peel off what CI systems and terminals add, and
`rejoin` mends broken lines. `parse` hands each line to the `readers`, and they record `facts` through a `scan`. `jobs`
keeps the steps that belong to the builds. A `Reading` does all this when first asked.

Words used throughout:

- A *relay* is a line that only says that some other program failed, such as make's `Error 1`.
- The *suspect* is the error that will be the cause if the build fails. The *last resort* is the cause if there is none.
- An *aside* is a stretch of lines that are not the build's own, such as a build dependency's or a test run's.
"""
