"""Checks of a wheel's native code against the machines and the Pythons that its tags promise.

Words used throughout:

- A *target* is one system on one processor, such as manylinux on x86_64. A universal2 tag has two.
- An *image* is a binary's code for one processor. Only a fat Mach-O file has several.
- A *floor* is the oldest version of a system that a tag or a binary supports, such as glibc 2.17.
- A *root* is the root of a tree of library dependencies: an extension module, a program, or a library that nothing
  links. Python or the user loads a root, and the dynamic loader then loads the rest of its tree.
- A *dependent* is a binary that links a library, or uses its symbols.
- A *caveat* is a reason why a predicted failure may not happen. It lowers the finding to a note.
"""
