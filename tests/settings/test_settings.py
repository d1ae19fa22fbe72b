import pytest
from packaging.tags import parse_tag

from pytest_wheelcheck._engine.inputs import Inputs
from pytest_wheelcheck._engine.request import Host, OptionNames, Request
from pytest_wheelcheck._settings import load_settings
from support.verdicts import refuses

SETTINGS = """\
[tool.wheelcheck]
contains = ["a"]
max-size = "5 MiB"
per-file-ignores = { "t/**" = ["junk-file"] }

[[tool.wheelcheck.overrides]]
match = "*-win_amd64"
contains = ["b"]
max-size = 10
per-file-ignores = { "t/**" = ["secret-file"] }

[[tool.wheelcheck.overrides]]
match = "windows"
contains = ["c"]
select = ["debug-symbols"]
"""


def load(folder, text):
    (folder / "pyproject.toml").write_bytes(text.encode() if isinstance(text, str) else text)
    return Inputs(Request(folder, folder, OptionNames()), Host()).settings


@pytest.mark.parametrize("text", [SETTINGS, "\ufeff" + SETTINGS.replace("\n", "  \r\n")])
def test_overrides_add_to_lists_and_replace_values(tmp_path, text):
    settings = load(tmp_path, text)
    windows, pure = (settings.for_tags(parse_tag(tag)) for tag in ("cp312-cp312-win_amd64", "py3-none-any"))
    assert (windows.contains, windows.max_size) == (("a", "b", "c"), 10)
    assert windows.per_file_ignores == {"t/**": ("junk-file", "secret-file")}
    assert windows.select == ("default", "debug-symbols")
    assert (pure.contains, pure.max_size) == (("a",), 5 * 2**20)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[tool.wheelcheck]\ntop_level = []", "did you mean 'top-level'"),
        ("[tool.wheelcheck]\nignore = ['junk']", "did you mean 'junk-file'"),
        ("[tool.wheelcheck]\ncontains = 'a'", "contains: expected a list"),
        ("[tool.wheelcheck]\nexcludes = ['tests/']", "'tests/**'"),
        ("[tool.wheelcheck]\nmax-size = 'big'", "not a size"),
        ("[tool.wheelcheck.build]\nconstraint = []", "did you mean 'constraints'"),
        ("[tool.wheelcheck.log]\nerror-patterns = ['(']", "not a regular expression"),
        ("[[tool.wheelcheck.overrides]]\nmatch = 'window'", "did you mean 'windows'"),
        ("[[tool.wheelcheck.overrides]]\ncontains = ['a']", "needs `match`"),
        ("[[tool.wheelcheck.overrides]]\nmatch = 'linux'\nwheel = 'a'", "cannot be overridden"),
        ("[tool.wheelcheck.overrides]\nmatch = 'linux'", "double brackets"),
        ("[tool.pytest-wheelcheck]\ncontains = ['a']", "did you mean [tool.wheelcheck]"),
        ("[tool.wheelcheck", "not valid TOML"),
        (b"# \xe9", "not UTF-8"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, said):
    message = refuses(load, tmp_path, text)
    assert said in message
    assert "pyproject.toml" in message


def test_a_file_of_its_own_needs_no_heading(tmp_path):
    (tmp_path / "wheel.toml").write_text("contains = ['a']")
    assert load_settings(tmp_path, tmp_path / "wheel.toml").contains == ("a",)
    assert "cannot read" in refuses(load_settings, tmp_path, tmp_path / "absent.toml")
