"""Build logs as data.

`source` gives the bytes, `decode` the text, `unwrap` and `prefixes` peel off what CI systems and terminals add, and
`rejoin` mends broken lines. `parse` hands each line to the `readers`, and they record `facts` through a `scan`. A
`Reading` does all this when first asked.
"""
