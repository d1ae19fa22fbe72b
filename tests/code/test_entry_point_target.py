import pytest

from support.wheels import findings, make_wheel


def check(folder, target, cli="def main(): ...", group="console_scripts", files=None, **options):
    files = {
        "demo/__init__.py": "",
        "demo/cli.py": cli,
        "{dist_info}/entry_points.txt": f"[{group}]\ntool = {target}\n",
        **(files or {}),
    }
    return findings(make_wheel(folder, files, **options), "entry-point-target-missing")


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("demo.gone:main", "module demo.gone is not in the wheel"),
        ("demo.gone.deeper:main [extra]", "module demo.gone.deeper is not in the wheel"),
        ("src.demo.cli:main", "module src.demo.cli is not in the wheel"),
        ("demo.cli:run", "demo.cli does not define run"),
        ("demo:main", "demo does not define main"),
        ("demo:cli", "demo.cli is a module"),
    ],
)
def test_a_dead_target_is_named_with_its_entry(tmp_path, target, expected):
    [finding] = check(tmp_path, target)
    assert expected in finding.message
    assert f"tool = {target}" in finding.message


@pytest.mark.parametrize(
    "cli",
    [
        "class App:\n    def main(self): ...",
        "# def main(): ...\nprint('main')",
        "import other\nother.main()",
        '"""Shell.\n\nmain: runs it\n"""',
        "import sys\ndef find(name):\n    return sys.modules[name], globals()[name]",
        "from other import main as run\ndef f():\n    from other import main",
        "if __name__ == '__main__':\n    def main(): ...\n    main()",
    ],
)
def test_a_name_that_is_only_mentioned_is_not_defined(tmp_path, cli):
    assert len(check(tmp_path, "demo.cli:main", cli)) == 1


@pytest.mark.parametrize(
    "cli",
    [
        "@command\nasync def main(): ...",
        "main: App = App()",
        "from other import (\n    run as main,\n)",
        "from other import *",
        "try:\n    from other import main\nexcept ImportError:\n    pass",
        "def __getattr__(name): ...",
        "import sys\nsetattr(sys.modules[__name__], name, run)",
        "for name in names:\n    globals()[name] = run",
        "if main := find():\n    pass",
        "def main():\n    print 'two'",
    ],
)
def test_any_way_to_define_the_name_will_do(tmp_path, cli):
    assert check(tmp_path, "demo.cli:main.run", cli) == []


def test_targets_that_cannot_be_seen_are_left_alone(tmp_path):
    assert check(tmp_path, "other.cli:main", metadata="Requires-Dist: another\n") == []
    assert check(tmp_path, "host.plugins:Base", group="host.plugins") == []
    assert check(tmp_path, "http.server:main") == []
    assert check(tmp_path, "demo.fast:main", files={"demo/fast.abi3.so": ""}) == []


def test_a_plugin_may_name_a_module_or_a_dotted_class(tmp_path):
    files = {"demo/__init__.py": "class Store: ..."}
    assert check(tmp_path, "demo.cli", group="host") == []
    assert check(tmp_path, "demo.Store", group="host", files=files) == []
    assert len(check(tmp_path, "demo.gone", group="host", files=files)) == 1


@pytest.mark.parametrize(
    ("target", "required", "is_lost"),
    [
        ("main:main", "pyyaml", True),
        ("main:main", "some-unknown-project", True),
        ("yaml:dump", "click", True),
        ("yaml:dump", "pyyaml", False),
        ("click:echo", "flask", False),
        ("click:echo", "some-unknown-project", False),
        ("fernlib.cli:main", "fernlib-engine", False),
    ],
)
def test_only_a_requirement_that_may_have_the_target_excuses_a_script(tmp_path, target, required, is_lost):
    assert bool(check(tmp_path, target, metadata=f"Requires-Dist: {required}\n")) == is_lost
