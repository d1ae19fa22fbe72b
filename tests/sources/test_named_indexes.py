"""The indexes that a project names for uv, Poetry or PDM."""

import pytest

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._settings import Settings
from pytest_wheelcheck._sources.index.named import PIP, read_named_indexes
from pytest_wheelcheck._sources.index.pip_config import public_index
from pytest_wheelcheck._sources.installing import installers
from support.index import closed_index_url, serve
from support.projects import need_uv, write_files
from support.sources import fetch_for, fetch_previous, open_wheel
from support.wheels import make_wheel

UV = '[[tool.uv.index]]\nname = "our-team"\nurl = "{url}"\n'
POETRY = '[[tool.poetry.source]]\nname = "our-team"\nurl = "{url}"\n'
WAYS = {
    "uv default": {"pyproject.toml": UV + "default = true"},
    "uv extra": {"pyproject.toml": UV},
    "uv explicit": {"pyproject.toml": UV + "explicit = true"},
    "uv index-url": {"pyproject.toml": '[tool.uv.pip]\nindex-url = "{url}"'},
    "uv check-url": {"pyproject.toml": '[tool.uv]\ncheck-url = "{url}"'},
    "uv.toml": {"uv.toml": '\ufeff[[index]]\r\nurl = "{url}"\r\n'},
    "uv workspace": {"pyproject.toml": "[tool.uv]\npackage = true", "../pyproject.toml": UV + "[tool.uv.workspace]"},
    "poetry primary": {"pyproject.toml": POETRY},
    "poetry supplemental": {"pyproject.toml": POETRY + 'priority = "supplemental"'},
    "poetry explicit": {"pyproject.toml": POETRY + 'priority = "explicit"'},
    "pdm": {"pyproject.toml": '[[tool.pdm.source]]\nname = "our-team"\nurl = "{url}"'},
}


@pytest.fixture
def team(tmp_path, index, monkeypatch):
    """The project's own index. `index`, which pip knows, stands for the public one."""
    monkeypatch.delenv("UV_DEFAULT_INDEX")
    with serve(tmp_path / "team") as served:
        yield served


@pytest.fixture
def project(tmp_path, team):
    """Writes the project's files, and gives its wheel."""

    def project(settings, url=team.url, **options):
        root = tmp_path / "project"
        root.mkdir(exist_ok=True)
        write_files(root, {name: text.replace("{url}", url) for name, text in settings.items()})
        return open_wheel(make_wheel(tmp_path / "dist", **options), Settings(root=root))

    return project


@pytest.mark.parametrize("way", WAYS)
def test_the_previous_release_comes_from_the_projects_index_and_no_other_is_asked(index, team, project, way):
    team.add_wheel(version="0.8")
    index.add_wheel(version="0.9")
    assert str(fetch_previous(project(WAYS[way])).version) == "0.8"
    assert index.requests == []


@pytest.mark.parametrize("variable", ["UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL"])
def test_uvs_variables_name_an_index_too(tmp_path, index, team, project, monkeypatch, variable):
    team.add_wheel(version="0.8")
    monkeypatch.setenv(variable, team.url)
    assert str(fetch_previous(project({})).version) == "0.8"
    assert str(fetch_for("demo==0.8", project({}), tmp_path).version) == "0.8"
    assert index.requests == []


@pytest.mark.parametrize("text", [UV + "default = true", UV + 'publish-url = "{url}"', POETRY])
def test_the_name_of_a_private_first_release_stays_private(index, project, text):
    assert fetch_previous(project({"pyproject.toml": text})) is None
    assert index.requests == []


@pytest.mark.parametrize("way", ["uv extra", "uv explicit", "poetry supplemental"])
def test_an_index_for_dependencies_does_not_hide_the_public_release(index, project, way):
    index.add_wheel(version="0.9")
    assert str(fetch_previous(project(WAYS[way])).version) == "0.9"


@pytest.mark.parametrize("status", [401, 403, 503])
def test_the_search_stops_at_an_index_that_refuses(index, team, project, status):
    team.status = status
    with pytest.raises(WheelcheckError, match=f"cannot reach the index.*{team.host}.*{status}"):
        fetch_previous(project(WAYS["uv extra"]))
    assert index.requests == []


@pytest.mark.parametrize(("way", "stem"), [("uv extra", "UV_INDEX"), ("poetry explicit", "POETRY_HTTP_BASIC")])
def test_a_login_from_variables_goes_to_its_own_index_only(index, team, project, monkeypatch, way, stem):
    team.credentials = "me:p@ss/w0rd"
    monkeypatch.setenv(f"{stem}_OUR_TEAM_USERNAME", "me")
    monkeypatch.setenv(f"{stem}_OUR_TEAM_PASSWORD", "p@ss/w0rd")
    index.add_wheel(version="0.7")
    assert str(fetch_previous(project(WAYS[way])).version) == "0.7"
    assert {headers["Authorization"] for headers in index.headers} == {None}
    team.add_wheel(version="0.8")
    assert str(fetch_previous(project(WAYS[way])).version) == "0.8"


def test_the_public_index_means_pips_and_its_test_instance_is_not_asked(tmp_path, project):
    test_instance = public_index().replace("://", "://test.")
    project({"pyproject.toml": UV + 'publish-url = "{url}"\nexplicit = true'}, test_instance)
    assert read_named_indexes(tmp_path / "project").for_own_releases() == [PIP]
    project(WAYS["uv default"], public_index())
    assert read_named_indexes(tmp_path / "project").for_own_releases() == [PIP]


def test_a_private_upload_address_without_an_index_is_refused(tmp_path, project, monkeypatch):
    project({"pyproject.toml": '[tool.uv]\npublish-url = "{url}"'})
    assert read_named_indexes(tmp_path / "project").for_own_releases() == [PIP]
    monkeypatch.delenv("PIP_INDEX_URL")
    with pytest.raises(WheelcheckError, match="names no index for it; set `check-url`"):
        read_named_indexes(tmp_path / "project").for_own_releases()


@pytest.mark.parametrize("text", ['[[tool.uv.index]]\nname = "x"', "[tool.poetry]\nsource = [1]"])
def test_a_bad_table_is_an_error(project, text):
    with pytest.raises(WheelcheckError, match="cannot read the indexes"):
        fetch_previous(project({"pyproject.toml": text}))


def requiring(*names):
    lines = "".join(f"Requires-Dist: {name}\n" for name in names)
    return {"{dist_info}/METADATA": f"Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n{lines}"}


def installed(wheel):
    return sorted(path.name for path in wheel.install().site_packages.glob("*.dist-info"))


def test_pip_installs_from_the_projects_only_index(index, team, project, monkeypatch):
    monkeypatch.setattr(installers, "find_uv", lambda: None)
    team.add_wheel(name="secret")
    assert "secret-1.0.dist-info" in installed(project(WAYS["poetry primary"], files=requiring("secret")))
    assert index.requests == []


@pytest.mark.parametrize(
    "text",
    [
        UV,
        UV + 'explicit = true\n[tool.uv.sources]\nsecret = [{index = "our-team", marker = "python_version > \'3\'"}]',
        POETRY + 'priority = "explicit"\n[tool.poetry.dependencies]\nsecret = {source = "our-team"}',
    ],
)
def test_uv_installs_each_dependency_from_its_own_index(index, team, project, text):
    need_uv()
    team.credentials = "me:s3cret"
    team.add_wheel(name="secret")
    index.add_wheel(name="secret", version="99")
    index.add_wheel(name="common")
    wheel = project(
        {"pyproject.toml": text}, team.url.replace("//", "//me:s3cret@"), files=requiring("secret", "common")
    )
    assert installed(wheel) == ["common-1.0.dist-info", "demo-1.0.dist-info", "secret-1.0.dist-info"]
    assert not any("secret" in path for path in index.requests)
    assert not any(headers["Authorization"] for headers in index.headers)


def test_several_indexes_without_uv_are_refused(index, team, project, monkeypatch):
    monkeypatch.setattr(installers, "find_uv", lambda: None)
    with pytest.raises(WheelcheckError, match=rf"from http://{team.host}.*Install 'pytest-wheelcheck\[uv\]'"):
        project(WAYS["uv extra"], files=requiring("secret")).install()
    assert index.requests == []


def test_a_projects_index_that_is_down_is_named(index, project):
    with pytest.raises(WheelcheckError, match="no answer from http://127"):
        project(WAYS["uv default"], closed_index_url(), files=requiring("secret")).install()
    assert index.requests == []
