"""docs/fixtures.md."""

import re
from pathlib import Path

from support.index import index  # noqa: F401

PAGE = (Path(__file__).parents[2] / "docs" / "fixtures.md").read_text(encoding="utf-8")
FIRST, FACTORIES, *_ = re.findall(r"(?ms)^```python\n(.*?)^```", PAGE)


def test_the_first_example_ends_as_shown(run, project):
    project(folder=".")
    run(tests=FIRST).stdout.fnmatch_lines([re.search(r"(?m)^\d+ wheel tests ran.*", PAGE)[0], "*2 passed, 1 skipped*"])


def test_the_example_of_the_factories_passes(run, project, index):  # noqa: F811
    project(folder=".")
    index.add_wheel({"demo/__init__.py": "VALUE = 1\n", "{dist_info}/licenses/LICENSE": None})
    run(tests=FACTORIES).assert_outcomes(passed=1)


def test_every_option_is_listed(run):
    options = set(re.findall(r"(?m)^  (--wheelcheck[\w-]*)", run("--help").text))
    assert options == set(re.findall(r"(?m)^\| `(--wheelcheck[\w-]*)", PAGE))
