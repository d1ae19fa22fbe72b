"""A report on many files fits on a screen."""

import pytest
from markdown_it import MarkdownIt

from support.sdists import pack_sdist
from support.verdicts import command
from support.wheels import make_wheel

PLATFORMS = ("macosx_11_0_arm64", "manylinux_2_28_x86_64", "musllinux_1_2_x86_64", "win_amd64")
TAGS = [f"py3{minor}-none-{platform}" for minor in (9, 10, 11) for platform in PLATFORMS]
QUIET = ("--ignore", "platform-wheel-without-binary,platform-contents-differ")
FILES = {"demo/__init__.py": ""}


@pytest.fixture
def release(dist):
    """Litter in every wheel, and bytecode in one."""
    pack_sdist(dist, FILES)
    for tag in TAGS:
        make_wheel(dist, FILES | {"demo/.DS_Store": "x", "demo/a.pyc": "x" if tag == TAGS[-1] else None}, tag=tag)
    return dist


def test_the_verdict_leads_and_a_shared_finding_is_said_once(release):
    lines = command("check", release, *QUIET).out.splitlines()
    assert lines[0].startswith("FAILED demo 1.0, 12 wheels and 1 sdist: 2 warnings")
    assert sum("[junk-file]" in line for line in lines) == 1
    assert [line.strip() for line in lines if "  of: " in line] == ["of: all 12 wheels", "of: py311-win_amd64"]
    assert len(lines) < 25


def test_the_grid_shows_which_wheel_failed_and_which_is_absent(release):
    (release / f"demo-1.0-{TAGS[0]}.whl").unlink()
    out = command("check", release, "--select", "bytecode-file").out
    rows = {line.split()[0]: line.split()[1:] for line in out.splitlines() if line}
    assert rows["demo"] == ["1.0", "py39", "py310", "py311"]
    assert rows["macosx_arm64"][0] == "-"
    assert [name for name, cells in rows.items() if "FAILED" in cells] == ["win_amd64"]


def test_lost_locales_are_one_finding_and_the_changes_are_listed(dist, tmp_path):
    locales = {f"demo/locale/l{number}/LC_MESSAGES/demo.json": "{}" for number in range(35)}
    kept = FILES | {"demo/locale/README": "Translations"}
    old = make_wheel(tmp_path / "old", kept | locales, version="0.9")
    make_wheel(dist, kept | {"demo/new.py": "A = 1"}, metadata="Requires-Dist: six\n")
    out = command("check", dist, "--previous", old).out
    assert out.count("[file-dropped]") == 1
    assert "%)" in out
    since = out.partition("since demo 0.9:\n")[2].splitlines()
    assert since[0].startswith("  - demo/locale/ (35 files)")
    assert since[1:3] == ["  + requires six", "  + demo/new.py"]


def test_the_markdown_renders_as_a_page(release):
    make_wheel(release, FILES | {"demo/<b>|*x*.pyc": ""}, tag=TAGS[0])
    page = (
        MarkdownIt("commonmark").enable("table").render(command("check", release, *QUIET, "--format", "markdown").out)
    )
    assert page.startswith("<h2>\N{CROSS MARK} Failed</h2>")
    assert page.partition("</table>")[0].count("<tr>") == 1 + len(PLATFORMS)
    assert "demo/&lt;b&gt;|*x*.pyc" in page


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["cp437.pyc"], ["cp1252.pyc"]),
        (["win32.pyc"], ["win_amd64.pyc"]),
        ([f"{letter}.pyc" for letter in "abcdefgx"], [f"{letter}.pyc" for letter in "abcdefgy"]),
    ],
)
def test_findings_on_different_files_stay_apart(dist, first, second):
    for platform, names in (("win32", first), ("win_amd64", second)):
        make_wheel(dist, FILES | {f"demo/{name}": "x" for name in names}, tag=f"py3-none-{platform}")
    assert command("check", dist, "--select", "bytecode-file").out.count("[bytecode-file]") == 2


def test_a_finding_in_each_wheels_own_words_is_said_once_and_says_whose_they_are(dist):
    for processor in ("aarch64", "x86_64"):
        make_wheel(dist, tag=f"py3-none-linux_{processor}")
    out = command("check", dist, "--select", "upload-platform-tag").out
    assert out.count("[upload-platform-tag]") == 1
    assert "of: all 2 wheels; shown for py3-linux_aarch64\n" in out


def test_wheels_that_lack_the_same_share_one_matrix(dist):
    make_wheel(dist, {"demo/__init__.py": "", "demo/a.json": "{}"}, tag="cp312-none-manylinux_2_28_x86_64")
    make_wheel(dist, {"demo/__init__.py": ""}, tag="cp311-none-win_amd64")
    make_wheel(dist, {"demo/__init__.py": ""}, tag="cp313-none-win_amd64")
    assert command("check", dist).out.count("[platform-contents-differ]") == 1


def test_many_losses_do_not_hide_what_came(dist, tmp_path):
    old = make_wheel(tmp_path / "old", version="0.9", metadata="".join(f"Requires-Dist: a{n}\n" for n in range(12)))
    make_wheel(dist, metadata="Requires-Dist: six\n")
    assert "  + requires six" in command("check", dist, "--previous", old).out


def test_the_commands_in_a_fix_render_as_code(dist):
    make_wheel(dist)
    page = MarkdownIt("commonmark").render(command("check", dist, "--format", "markdown").out)
    assert "<code>wheelcheck build --sdist</code>" in page


def test_the_only_wheel_goes_by_its_file_name_and_skips_need_not_name_it(dist):
    pack_sdist(dist)
    make_wheel(dist, FILES | {"demo/.DS_Store": "x"})
    out = command("check", dist, "-v").out
    assert "of: demo-1.0-py3-none-any.whl\n" in out
    assert "\nskipped: platform-contents-differ (there is no other wheel" in out


def test_a_fault_in_the_metadata_of_wheel_and_sdist_is_said_once(dist):
    address = "Author-email: jane\n"
    pack_sdist(dist, metadata=address)
    make_wheel(dist, metadata=address)
    out = command("check", dist, "--profile", "pypi").out
    assert out.count("[upload-metadata]") == 1
    assert "of: demo-1.0.tar.gz, demo-1.0-py3-none-any.whl" in out
