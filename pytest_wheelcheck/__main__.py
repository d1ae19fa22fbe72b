"""python -m pytest_wheelcheck"""

import os
import sys
from contextlib import suppress

# `python -m` puts the working folder first on sys.path. That is often the project to check, and a module there, such as
# html.py, must not be imported in place of a library.
with suppress(OSError):  # The working folder may have been deleted.
    if sys.path[0] == os.getcwd():  # noqa: PTH109 - pathlib must not be imported yet
        del sys.path[0]

from ._cli import main

raise SystemExit(main())
