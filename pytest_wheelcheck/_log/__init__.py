"""Build logs as data.

`source` gives the bytes, `decode` the text, `unwrap` and `prefixes` remove what CI systems and terminals add, and
`rejoin` joins wrapped lines. `parse` hands each line to the `readers`, which record `facts` through a `scan`. `jobs`
keeps the steps that belong to the builds. A `Reading` does all this when first asked.

Words used throughout:

- A *front end* runs the backend: pip, build, uv, or cibuildwheel around one of them.
- A *secondary error* only says that some other program failed, as make's `Error 1` does.
- The *likely cause* is the error that becomes the cause if the build fails. Without one, the *fallback cause* does.
- A *side task* is other work in the middle of a build's lines, such as installing build dependencies or running tests.
"""
