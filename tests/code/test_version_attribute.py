import pytest

from support.wheels import findings, make_wheel


def check(folder, init, files=None, version="1.4.0"):
    path = make_wheel(folder, {"demo/__init__.py": init, **(files or {})}, version=version)
    return findings(path, "version-attribute-stale")


def test_a_literal_of_another_release_is_stale(tmp_path):
    [finding] = check(tmp_path, "\n__version__: str = '1.3.9'")
    assert finding.message == "demo.__version__ is '1.3.9' (demo/__init__.py:2), but the wheel's version is 1.4.0"


def test_a_later_release_may_be_meant(tmp_path):
    assert [finding.severity for finding in check(tmp_path, "__version__ = '2.2'")] == ["note"]


def test_the_literal_is_followed_to_its_module(tmp_path):
    [finding] = check(tmp_path, "from ._about import __version__", {"demo/_about.py": "__version__ = v = '0.1'"})
    assert finding.paths == ("demo/_about.py",)


@pytest.mark.parametrize(
    "init",
    [
        "__version__ = '1.4'",
        "__version__ = 'v1.4.0rc1'",
        "__version__ = 'unknown'",
        "__version__ = '0.0'\n__version__ = compute()",
        "try:\n    from ._about import __version__\nexcept ImportError:\n    __version__ = '0.0'",
        "class Protocol:\n    __version__ = '2'",
    ],
)
def test_the_same_release_and_fallbacks_are_left_alone(tmp_path, init):
    assert check(tmp_path, init, {"other/__init__.py": "__version__ = '7'"}, version="1.4.0.post1") == []


@pytest.mark.parametrize(
    "init",
    [
        "from ._about import VERSION as __version__",
        "from ._about import VERSION\n__version__ = VERSION",
        "from . import _about\n__version__ = _about.VERSION",
        "version = '0.1'\n__version__ = version",
    ],
)
def test_the_literal_is_followed_under_another_name(tmp_path, init):
    [finding] = check(tmp_path, init, {"demo/_about.py": "VERSION = '0.1'"})
    assert "demo.__version__ is '0.1'" in finding.message


def test_a_version_that_is_imported_as_something_else_is_not_the_packages(tmp_path):
    files = {"demo/engine.py": "__version__ = '0.1'"}
    assert check(tmp_path, "from .engine import __version__ as engine_version", files) == []
