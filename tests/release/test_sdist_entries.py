"""Entries and names of an sdist that installers or the index refuse."""

import tarfile

import pytest

from support.sdists import entry, pack_sdist
from support.verdicts import command
from support.wheels import make_wheel


def rules(sdist, *select):
    return [finding.rule for finding in sdist.check(select=list(select))]


@pytest.mark.parametrize(
    ("more", "is_refused"),
    [
        (entry("demo-1.0", tarfile.DIRTYPE), False),
        (entry("demo-1.0/._PKG-INFO"), False),
        (entry("._demo-1.0"), True),
        (entry("other", tarfile.DIRTYPE), True),
        (entry(".", tarfile.DIRTYPE), True),
        (entry("./demo-1.0/PKG-INFO"), True),
        (entry("demo-1.0/table.bin", tarfile.GNUTYPE_SPARSE), True),
    ],
)
def test_entries_that_the_index_refuses(packed, more, is_refused):
    assert rules(packed(more=[more]), "upload-archive") == ["upload-archive"] * is_refused


@pytest.mark.parametrize(
    ("version", "in_name", "is_refused"),
    [("2024.01.05", "2024.01.05", True), ("2024.01.05", "2024.1.5", False), ("1.0.0", "1.0", True)],
)
def test_the_file_name_has_the_normalised_version(packed, version, in_name, is_refused):
    sdist = packed(version=version, filename=f"demo-{in_name}.tar.gz")
    assert rules(sdist, "upload-filename") == ["upload-filename"] * is_refused


@pytest.mark.parametrize(("target", "is_broken"), [("PKG-INFO", False), ("gone", True), ("later", True)])
def test_a_hard_link_needs_a_file_before_it(packed, target, is_broken):
    more = [entry("demo-1.0/link", tarfile.LNKTYPE, f"demo-1.0/{target}"), entry("demo-1.0/later")]
    assert rules(packed(more=more), "sdist-corrupt") == ["sdist-corrupt"] * is_broken


@pytest.mark.parametrize(
    ("spec", "in_wheel", "differs"), [("2.6", ["b"], True), ("2.6", ["a", "b"], False), ("2.4", ["b"], False)]
)
def test_a_dynamic_list_may_only_grow_from_metadata_2_6(dist, spec, in_wheel, differs):
    pkg_info = f"Metadata-Version: {spec}\nName: demo\nVersion: 1.0\nRequires-Dist: a\nDynamic: Requires-Dist\n"
    pack_sdist(dist, {"PKG-INFO": pkg_info})
    make_wheel(dist, metadata="".join(f"Requires-Dist: {name}\n" for name in in_wheel))
    assert ("only the sdist has a" in command("check", "dist").out) == differs
