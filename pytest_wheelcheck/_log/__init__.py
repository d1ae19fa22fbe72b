"""Build logs as data.

`source` gives the bytes, `decode` the text, and `unwrap` peels off what CI systems and terminals add. `parse` hands
each line to the `readers`, and they record `facts` through a `scan`. A `Reading` does all this when first asked.
"""
