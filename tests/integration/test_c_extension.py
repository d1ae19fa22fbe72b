"""docs/examples/c-extension, from tox to the check of the release."""

import re
import sys
import zipfile

import pytest
import yaml

from support.binaries import elf, macho, pe
from support.projects import needs_compiler
from support.wheels import make_wheel

needs_older_python = pytest.mark.skipif(
    sys.version_info >= (3, 15), reason="the example must be built with 3.14 or older, as docs/cibuildwheel.md says"
)


@needs_compiler
@needs_older_python
def test_tox_passes_and_the_suggested_mistake_is_caught(tox, example, execute):
    done = tox(example)
    assert done.returncode == 0
    pytest.LineMatcher(done.stdout.splitlines()).fnmatch_lines(
        ["tests?test_add.py . *", "cx-1.0-cp310-abi3-*: built *"]
    )

    settings = example / "pyproject.toml"
    settings.write_text(re.sub(r"\[tool.setuptools.exclude-package-data]\n.*\n", "", settings.read_text()))
    done = execute(sys.executable, "-m", "pytest", "--wheelcheck", "tests/test_wheel_contents.py", cwd=example)
    pytest.LineMatcher(done.stdout.splitlines()).fnmatch_lines(["*cx/_core.c*", "FAILED wheelcheck::excludes *"])


@pytest.mark.cibuildwheel
def test_the_release_passes_with_every_platform_and_fails_without_one(cibuildwheel, tox, example, execute):
    # The default audit installs abi3audit, which is no part of what the example teaches.
    done = cibuildwheel(example, CIBW_AUDIT_COMMAND="")
    assert done.returncode == 0
    pytest.LineMatcher(done.stdout.splitlines()).fnmatch_lines(["*test_add.py . *", "*test_wheel_contents.py ... *"])
    wheelhouse = example / "wheelhouse"
    [real] = wheelhouse.iterdir()
    (wheelhouse / "linux.log").write_text(done.stdout, encoding="utf-8")
    if "x86_64" not in real.name:
        imitate(real, "manylinux_x86_64", "manylinux_2_28_x86_64", "_core.abi3.so", elf())
    imitate(real, "musllinux_x86_64", "musllinux_1_2_x86_64", "_core.abi3.so", elf(needed=["libc.musl-x86_64.so.1"]))
    imitate(real, "macosx_arm64", "macosx_11_0_arm64", "_core.abi3.so", macho("arm64"))
    windows = imitate(real, "win_amd64", "win_amd64", "_core.pyd", pe())

    workflow = yaml.safe_load((example / ".github" / "workflows" / "wheels.yml").read_text())
    join, check = [step["run"] for step in workflow["jobs"]["check"]["steps"] if "run" in step]
    assert execute("sh", "-c", join, cwd=example).returncode == 0
    arguments = check.removeprefix("pipx run tox").split()
    done = tox(example, *arguments)
    assert done.returncode == 0
    assert done.stdout.count(".whl: found in ") == len(list(wheelhouse.glob("*.whl")))

    windows.unlink()
    done = tox(example, *arguments)
    pytest.LineMatcher(done.stdout.splitlines()).fnmatch_lines(
        ["*no wheel for 1 of 4*cp310-win_amd64", "*= 1 failed, *"]
    )


def imitate(real, target, platform, binary_name, binary):
    """Put beside the wheel one for another platform, and the log of its job."""
    with zipfile.ZipFile(real) as archive:
        files = {
            name: archive.read(name) for name in archive.namelist() if not name.endswith((".so", "WHEEL", "RECORD"))
        }
    files = {name.replace("cx-1.0.dist-info", "{dist_info}"): data for name, data in files.items()}
    path = make_wheel(real.parent, files | {f"cx/{binary_name}": binary}, name="cx", tag=f"cp310-abi3-{platform}")
    (real.parent / f"{target}.log").write_text(
        f"Building cp310-{target} wheel\nBuilding wheel...\n* Building wheel...\nrunning bdist_wheel\n"
        f"Successfully built {path.name}\n✓ cp310-{target} finished in 9.33s\n1 wheel produced in 9 seconds\n",
        encoding="utf-8",
    )
    return path
