import pytest

from pytest_wheelcheck._analysis import upload_metadata
from pytest_wheelcheck._wheel.metadata import Metadata
from support.projects import write_files
from support.verdicts import command
from support.wheels import make_wheel

PROFILE = {"select": ["default", "upload-*"]}
MARKDOWN = "Description-Content-Type: text/markdown\n\n"


def errors(wheel):
    return [found for found in wheel.check(**PROFILE) if found.severity == "error"]


@pytest.mark.parametrize(
    ("version", "fields", "said"),
    [
        ("2.4", f"Project-URL: {'x' * 33}, https://example.org\n", "33 characters"),
        ("2.4", "Project-URL: , https://example.org\n", "0 characters"),
        ("2.4", "Project-URL: Docs, \n", "Project-URL 'Docs' is ''"),
        ("2.4", "Project-URL: Code, git@example.org:a/b.git\n", "http or https"),
        ("2.4", "Project-URL: Mail, mailto:a@example.org\n", "http or https"),
        ("2.4", "Project-URL: A, https://example.org\nProject-URL: A, https://example.org/a\n", "one label"),
        ("2.4", "Home-page: example.org\n", "Home-page"),
        ("2.4", "Download-URL: ftp://example.org/a\n", "Download-URL"),
        ("2.4", "Author-email: jane\n", "@-sign"),
        ("2.4", "Maintainer-email: Jane <jane@localhost>\n", "Maintainer-email"),
        ("2.4", "License: MIT\nLicense-Expression: MIT\n", "beside"),
        ("2.3", "License-Expression: MIT\n", "introduced in metadata version 2.4"),
        ("2.1", "Dynamic: Summary\n", "introduced in metadata version 2.2"),
        ("2.4", "Import-Name: demo\n", "introduced in metadata version 2.5"),
        ("2.0", "", "Metadata-Version 2.0"),
        ("2.9", "", "Metadata-Version 2.9"),
        ("2.4", "License-File: ../LICENSE\n", "parent directory"),
        ("2.4", "Provides-Dist: not a name\n", "Provides-Dist"),
        ("2.4", "Obsoletes-Dist: a @ https://example.org/a.zip\n", "Obsoletes-Dist"),
        ("2.4", "Colour: blue\n", "unknown field 'colour'"),
        ("2.4", "Author: A\nAuthor: B\n", "'author' given 2 times"),
        ("2.4", "Summary: A\nSummary: A\n", "'summary' given 2 times"),
        ("2.4", "Version: 1.0\n", "'version' given 2 times"),
        ("2.4", "Description: A\n\nB\n", "'description' given 2 times"),
        ("2.4", "Description-Content-Type: UNKNOWN\n", "description-content-type"),
        ("2.4", f"{MARKDOWN}\n", "renders to nothing"),
        ("2.4", f"{MARKDOWN}[home]: https://example.org\n", "renders to nothing"),
        ("2.4", "\n.. image:: a.png\n   :loading: embed\n", "embedded"),
        ("2.4", "\n\n", "renders to nothing"),
        ("2.4", "\n.. a comment\n\n.. _home: https://example.org\n", "renders to nothing"),
    ],
)
def test_refused_on_upload_and_not_by_installers(made, version, fields, said):
    wheel = made(metadata=fields, metadata_version=version)
    (finding,) = errors(wheel)
    assert finding.rule.startswith("upload-")
    assert said in finding.message
    (refusal,) = upload_metadata.refusals(Metadata(wheel.read_bytes("{dist_info}/METADATA")))
    assert (refusal.message, refusal.fix) == (finding.message, finding.hint)


@pytest.mark.parametrize(
    ("version", "fields"),
    [
        ("2.4", f"Project-URL: {'x' * 32}, HTTPS://example.org/a b?c#d\n"),
        ("2.1", "Home-page: \nDownload-URL: UNKNOWN\nAuthor-email: UNKNOWN\nMaintainer-email: \n\nUNKNOWN\n\n"),
        ("2.4", "Author-email: Zoë <zoe@example.org>\nMaintainer-email: a@example.org, Team\n"),
        ("2.4", "License: UNKNOWN\nLicense-Expression: MIT\n"),
        ("2.1", "License-File: ../LICENSE\n"),
        ("2.4", "License-File: LICENSE\nProvides-Dist: other (>=1)\n"),
        ("2.4", "\nDemo\n====\n\n:Author:\n:Version: - 1\n          - 2\n\nText.\n"),
        ("2.4", "\nOnly a title\n============\n"),
        ("2.4", "\n.. image:: a.png\n   :scale: 50\n"),
        ("2.4", f"{MARKDOWN}<!-- nothing yet -->\n"),
        ("2.4", "Description-Content-Type: text/plain\n\n\n"),
    ],
)
def test_accepted(made, version, fields):
    assert errors(made(metadata=fields, metadata_version=version)) == []


@pytest.mark.parametrize("fields", ["Requires-Dist: a b\n", "Summary: A\nSummary: B\n", "Name: other\n"])
def test_what_installers_refuse_is_said_once(made, fields):
    assert [found.rule for found in errors(made(metadata=fields))] == ["metadata-invalid"]


@pytest.mark.parametrize(("version", "rules"), [("2.4", ["upload-metadata"]), ("2.3", [])])
def test_a_licence_in_the_older_place(made, version, rules):
    files = {"demo/__init__.py": "", "{dist_info}/licenses/LICENSE": None, "{dist_info}/LICENSE": "terms"}
    wheel = made(files, metadata="License-File: LICENSE\n", metadata_version=version)
    assert [found.rule for found in errors(wheel)] == rules


@pytest.mark.parametrize(
    ("header", "setting"), [("", "long_description_content_type"), ("Description-Content-Type: text/x-rst\n", "readme")]
)
def test_markdown_that_is_read_as_restructuredtext_is_to_be_declared_in_the_right_place(made, header, setting):
    (finding,) = errors(made(metadata=f"{header}\n```sh\ncd demo\n\nmake\n```\n"))
    assert setting in finding.hint


@pytest.mark.parametrize(("fields", "said"), [("", "no description"), ("\nText.\n", "no content type")])
def test_what_only_strict_twine_refuses_is_a_note(made, fields, said):
    (finding,) = made(metadata=fields).check(**PROFILE)
    assert (finding.rule, finding.severity) == ("upload-description", "note")
    assert said in finding.message
    assert made(metadata=f"{MARKDOWN}Text.\n").check(**PROFILE) == ()


def test_a_project_with_only_setup_py_is_asked_for_the_content_type_alone(tmp_path):
    source = write_files(tmp_path / "source", {"setup.py": "setup(name='demo', long_description='Text.')"})
    wheel = make_wheel(tmp_path, metadata="\nText.\n")
    out = command("check", wheel, "--source", source, "--select", "upload-description").out
    assert "fix: set `long_description_content_type` in setup.py" in out
