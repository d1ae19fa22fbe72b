"""From the bytes of a module to its syntax tree, its names, and the conditions under which each statement runs."""
