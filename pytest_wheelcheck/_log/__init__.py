"""Build logs as data.

`source` decodes, `unwrap` peels off what CI systems and terminals add, `parse` hands each line to the `readers`, and
they record `facts` through a `scan`. `BuildLog` shows the facts and judges them.
"""
