"""python -m pytest_wheelcheck"""

from ._cli import main

raise SystemExit(main())
