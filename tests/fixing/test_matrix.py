"""For each backend, layout and fault: `wheelcheck fix` makes an edit, and a plain build then has the right files."""

import shutil
from importlib.util import find_spec
from typing import NamedTuple

import pytest

from support.fixing import plain_build
from support.projects import commit_all, needs_git, uv_backend, write_files
from support.verdicts import command

pytestmark = needs_git


class Layout(NamedTuple):
    """`above` is the folder that holds the top-level package, with its slash, and `package` the path below that."""

    above: str
    package: str

    def fill(self, text):
        names = {
            "@PATH": self.above + self.package,
            "@INSTALLED": self.package,
            "@NAME": self.package.replace("/", "."),
            "@TOP": self.package.partition("/")[0],
            "@ABOVE": self.above,
            "@WHERE": self.above.rstrip("/") or ".",
        }
        for name, value in names.items():
            text = text.replace(name, value)
        return text


LAYOUTS = {"flat": Layout("", "tides"), "src": Layout("src/", "tides"), "namespace": Layout("src/", "acme/tides")}

# The module that builds, and the settings under which it finds the package.
BACKENDS = {
    "setuptools": ("setuptools.build_meta", ""),
    "setup.cfg": ("setuptools.build_meta", ""),
    "hatchling": ("hatchling.build", '[tool.hatch.build.targets.wheel]\npackages = ["@ABOVE@TOP"]'),
    "flit": ("flit_core.buildapi", '[tool.flit.module]\nname = "@NAME"'),
    "poetry": ("poetry.core.masonry.api", '[tool.poetry]\npackages = [{ include = "@TOP", from = "@WHERE" }]'),
    "pdm": ("pdm.backend", '[tool.pdm.build]\nincludes = ["@ABOVE@TOP"]'),
    "uv": ("uv_build", '[tool.uv.build-backend]\nmodule-name = ["@NAME"]\nmodule-root = "@ABOVE"'),
    "scikit-build": (
        "scikit_build_core.build",
        '[tool.scikit-build]\nwheel.cmake = false\nwheel.packages = ["@ABOVE@TOP"]',
    ),
    "maturin": (
        "maturin",
        '[tool.maturin]\nbindings = "bin"\npython-source = "@WHERE"\nmodule-name = "@TOP"\nstrip = true',
    ),
}
SETUP_CFG = "[metadata]\nname = @NAME\nversion = 1.0\n\n[options]\npackage_dir =\n    =@WHERE\n"
FIND_CFG = "packages = find_namespace:\n\n[options.packages.find]\nwhere = @WHERE\n"
FIND = '[tool.setuptools.packages.find]\nwhere = ["@WHERE"]\n'
RUST = {
    "Cargo.toml": '[package]\nname = "tool"\nversion = "1.0.0"\n[[bin]]\nname = "tool"\npath = "main.rs"',
    "main.rs": "fn main() {}",
}


class Fault(NamedTuple):
    """`causes` has each backend's settings that cause it. Under the same heading, they replace its usual ones."""

    files: dict
    causes: dict
    gained: tuple = ()
    in_sdist: tuple = ()
    not_in_sdist: tuple = ()
    expectations: str = ""


PAGES = {f"@PATH/pages/{name}": "<p>" for name in ("a.html", "b.html", "deep/c.html")}
READS_PAGES = "from pathlib import Path\nPAGE = (Path(__file__).parent / 'pages' / 'a.html').read_text()\n"
SUBPACKAGE = {"@PATH/__init__.py": "from .sub import tool\n", "@PATH/sub/__init__.py": "", "@PATH/sub/tool.py": ""}


def excluding(name, folder=False):
    """Each backend's way to exclude the files of this name, or this folder of the package."""
    glob = f"@PATH/{name}" if folder else f"**/{name}"
    return {
        "hatchling": f'exclude = ["{name}"]',
        "flit": f'[tool.flit.sdist]\nexclude = ["{glob}"]',
        "poetry": f'exclude = ["{glob}"]',
        "pdm": f'excludes = ["{glob}"]',
        "uv": f'wheel-exclude = ["{name}"]',
        "scikit-build": f'wheel.exclude = ["{name}"]',
        "maturin": f'exclude = ["{glob}/**/*"]' if folder else f'exclude = ["{name}"]',
    }


FAULTS = {
    "data": Fault(
        PAGES | {"@PATH/__init__.py": READS_PAGES},
        {"setuptools": "", "setup.cfg": FIND_CFG} | excluding("*.html"),
        gained=("pages/a.html", "pages/b.html", "pages/deep/c.html"),
    ),
    "data-beside-what-stays-out": Fault(
        PAGES | {"@PATH/__init__.py": READS_PAGES, "@PATH/draft.html": "<p>"},
        {
            "setuptools": '[tool.setuptools.package-data]\n"*" = ["**/*.html"]\n'
            '[tool.setuptools.exclude-package-data]\n"*" = ["*.html"]'
        }
        | excluding("*.html"),
        gained=("pages/a.html", "pages/b.html", "pages/deep/c.html"),
    ),
    "data-not-selected": Fault(
        PAGES,
        {
            "setuptools": '[tool.setuptools]\npackages = ["@NAME"]\npackage-dir = { "" = "@WHERE" }',
            "setup.cfg": "packages = @NAME\ninclude_package_data = True\n",
            "hatchling": '[tool.hatch.build.targets.sdist]\ninclude = ["*.py"]',
            "poetry": '[tool.poetry]\npackages = [{ include = "@TOP/**/*.py", from = "@WHERE" }]',
            "pdm": '[tool.pdm.build]\nincludes = ["@PATH/*.py"]',
        },
        gained=("pages/a.html", "pages/b.html", "pages/deep/c.html"),
    ),
    "data-below-a-plain-finder": Fault(
        PAGES | {"@ABOVE@TOP/__init__.py": "", "docs/conf.py": ""},
        {"setup.cfg": "include_package_data = True\n" + FIND_CFG.replace("find_namespace", "find")},
        gained=("pages/a.html", "pages/b.html", "pages/deep/c.html", "/@TOP/__init__.py"),
    ),
    "data-that-git-ignores": Fault(
        PAGES | {"@PATH/__init__.py": READS_PAGES, ".gitignore": "*.html\n"},
        dict.fromkeys(["setuptools", "hatchling", "poetry", "scikit-build", "maturin"], ""),
        gained=("pages/a.html", "pages/b.html", "pages/deep/c.html"),
        expectations='contains = ["**/pages/**/*.html"]',
    ),
    "subpackage": Fault(
        SUBPACKAGE,
        {"setuptools": FIND + 'include = ["@NAME"]', "setup.cfg": "packages =\n    @NAME\n"}
        | excluding("sub", folder=True),
        gained=("sub/__init__.py", "sub/tool.py"),
    ),
    "second-package": Fault(
        {"@ABOVEextra/__init__.py": ""},
        {"setuptools": FIND + 'include = ["@NAME"]', "setup.cfg": FIND_CFG + "include = @NAME\n"}
        | dict.fromkeys(["hatchling", "poetry", "pdm", "uv", "scikit-build", "maturin"], ""),
        gained=("/extra/__init__.py",),
        expectations='top-level = ["@TOP", "extra"]',
    ),
    "py.typed": Fault(
        {"@PATH/py.typed": ""},
        {"setuptools": '[tool.setuptools.exclude-package-data]\n"@NAME" = ["py.typed"]'} | excluding("py.typed"),
        gained=("py.typed",),
    ),
    "py.typed-never-made": Fault(
        {},
        dict.fromkeys(BACKENDS, "") | {"setup.cfg": FIND_CFG},
        gained=("py.typed",),
        expectations="typed = true",
    ),
    "tests-at-the-top": Fault(
        {"@ABOVEtests/__init__.py": "", "@ABOVEtests/test_it.py": ""},
        {
            "setuptools": FIND,
            "setup.cfg": FIND_CFG,
            "hatchling": '[tool.hatch.build.targets.wheel]\npackages = ["@ABOVE@TOP", "@ABOVEtests"]',
            "poetry": '[tool.poetry]\npackages = [{ include = "@TOP", from = "@WHERE" }, '
            '{ include = "tests", from = "@WHERE" }]',
            "pdm": '[tool.pdm.build]\nincludes = ["@ABOVE@TOP", "@ABOVEtests"]\nsource-includes = ["README.md"]',
            "uv": '[tool.uv.build-backend]\nmodule-name = ["@NAME", "tests"]\nmodule-root = "@ABOVE"',
            "scikit-build": '[tool.scikit-build]\nwheel.cmake = false\nwheel.packages = ["@ABOVE@TOP", "@ABOVEtests"]',
            "maturin": 'python-packages = ["tests"]',
        },
    ),
    "tests-in-the-package": Fault(
        {"@PATH/tests/__init__.py": "", "@PATH/tests/test_it.py": ""},
        dict.fromkeys(BACKENDS, "") | {"setup.cfg": FIND_CFG},
        expectations='excludes = ["**/tests"]',
    ),
    "litter": Fault(
        {"@PATH/old.py.bak": "", "@PATH/Thumbs.db": "", "MANIFEST.in": "graft @PATH\n"},
        dict.fromkeys(BACKENDS, "") | {"setup.cfg": "include_package_data = True\n" + FIND_CFG},
        not_in_sdist=("@PATH/Thumbs.db",),
    ),
    "sdist-lacks-a-source": Fault(
        {"@PATH/fast.pyx": ""},
        {
            "setuptools": "",
            "setup.cfg": FIND_CFG,
            "hatchling": '[tool.hatch.build.targets.sdist]\ninclude = ["*.py"]',
            "pdm": '[tool.pdm.build]\nincludes = ["@PATH/*.py"]',
        },
        in_sdist=("@PATH/fast.pyx",),
    ),
}
QUICK = [
    ("setuptools", "src", "data"),
    ("setup.cfg", "flat", "subpackage"),
    ("hatchling", "src", "data-that-git-ignores"),
    ("flit", "flat", "data-beside-what-stays-out"),
    ("poetry", "src", "tests-at-the-top"),
    ("pdm", "namespace", "data-not-selected"),
    ("uv", "src", "litter"),
    ("scikit-build", "flat", "py.typed"),
]


def cases():
    for name, fault in FAULTS.items():
        for case in ((backend, layout, name) for backend in fault.causes for layout in LAYOUTS):
            yield pytest.param(*case, id="-".join(case), marks=() if case in QUICK else pytest.mark.matrix)


def plant(folder, backend, layout, fault):
    module, usual = BACKENDS[backend]
    cause, files = fault.causes[backend], {"@PATH/__init__.py": "", "README.md": "A sample.\n"} | fault.files
    requires = [uv_backend()] if backend == "uv" else []
    pyproject = f'[build-system]\nrequires = {requires}\nbuild-backend = "{module}"\n\n'
    if backend == "setup.cfg":
        files["setup.cfg"] = SETUP_CFG + cause
    else:
        replaces = usual and cause.startswith(usual.partition("\n")[0])
        pyproject += '[project]\nname = "@NAME"\nversion = "1.0"\ndescription = "A sample."\n\n'
        pyproject += f"{cause}\n" if replaces else f"{usual}\n{cause}\n"
    # uv starts the fewest processes, and has its own backend built in.
    pyproject += f'\n[tool.wheelcheck]\n{fault.expectations}\nbuild = {{ isolation = false, frontend = "uv" }}\n'
    files |= {"pyproject.toml": pyproject} | (RUST if backend == "maturin" else {})
    return commit_all(write_files(folder, {layout.fill(name): layout.fill(text) for name, text in files.items()}))


@needs_git
@pytest.mark.parametrize(("backend", "layout", "fault"), list(cases()))
def test_the_edit_cures_the_fault_in_a_plain_build(tmp_path, backend, layout, fault):
    if backend == "maturin" and not (find_spec("maturin") and shutil.which("cargo")):
        pytest.skip("needs maturin and Rust")
    layout, fault = LAYOUTS[layout], FAULTS[fault]
    project = plant(tmp_path / "project", backend, layout, fault)
    done = command("fix", project)
    assert (done.status, "fixed [" in done.out) == (0, True), done.out + done.err
    wheel, sdist = plain_build(project, backend, tmp_path / "plain")
    gained = {layout.fill(name[1:]) if name.startswith("/") else f"{layout.package}/{name}" for name in fault.gained}
    may_come_along = {path.removeprefix(layout.above) for path in map(layout.fill, fault.in_sdist)}
    assert wheel - may_come_along == {f"{layout.package}/__init__.py", *gained}
    assert set(map(layout.fill, fault.in_sdist)) <= sdist
    assert sdist.isdisjoint(map(layout.fill, fault.not_in_sdist))
