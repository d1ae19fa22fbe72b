"""Where `pip install` finds a file, so do we."""

import logging
import os
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from urllib3.util import parse_url

from pytest_wheelcheck import WheelcheckError
from pytest_wheelcheck._sources.index.credentials import Credentials
from pytest_wheelcheck._sources.index.fetch import download
from pytest_wheelcheck._sources.index.pages import Reply, search
from pytest_wheelcheck._sources.index.pip_config import read_config
from support.index import closed_index_url, serve
from support.projects import need_module, write_files
from support.wheels import make_wheel

LOGIN_PAGE = b"<html><form><input name=secret type='password'></form></html>"
KEYRING = """
import os, sys

def get_password(service, user):
    return "s3cret" if (service, user) == (os.environ["KEPT_FOR"], "me") else None

if __name__ == "__main__":
    if "--mode=creds" in sys.argv or not get_password(*sys.argv[-2:]):
        sys.exit(1)
    print(get_password(*sys.argv[-2:]))
"""

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a script as a program")


def new_authority():
    return need_module("trustme").CA()


@pytest.fixture
def pip_conf(tmp_path, index, monkeypatch):
    """Writes the configuration file, which the variable for the index then no longer overrides."""

    def write(text):
        monkeypatch.delenv("PIP_INDEX_URL")
        monkeypatch.setenv("PIP_CONFIG_FILE", str(write_files(tmp_path, {"pip.conf": text}) / "pip.conf"))

    return write


def with_login(url, login):
    return url.replace("//", f"//{login}@")


def test_an_index_under_install_overrides_the_global_one(index, fetch, pip_conf):
    index.add_wheel()
    pip_conf(f"[install]\nindex_url = {index.url}\n[global]\nindex-url = {closed_index_url()}\n")
    assert fetch("demo").name == "demo"


def test_a_variable_overrides_a_file_unless_it_is_empty(pip_conf, monkeypatch):
    pip_conf("[global]\nquiet = 3\ntimeout = 3\nproxy = a\nfind-links =\n  one\n  two\n[list]\nno-index = yes\n")
    monkeypatch.setenv("PIP_DEFAULT_TIMEOUT", "4.5")
    monkeypatch.setenv("PIP_PROXY", "")
    config = read_config()
    assert (config.timeout, config.proxy, config.find_links) == (4.5, "a", ("one", "two"))
    [public_index] = config.indexes
    assert public_index.startswith("https://")


@pytest.mark.skipif(sys.platform != "linux", reason="needs XDG folders")
def test_files_override_one_another_in_pips_order_not_that_of_their_names(tmp_path, index, monkeypatch):
    files = {"z/pip/pip.conf": "[global]\nproxy = all\ntimeout = 7\n", "a/pip/pip.conf": "[global]\nproxy = user\n"}
    write_files(tmp_path, files)
    monkeypatch.setenv("XDG_CONFIG_DIRS", str(tmp_path / "z"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "a"))
    monkeypatch.delenv("PIP_CONFIG_FILE")
    assert (read_config().proxy, read_config().timeout) == ("user", 7)


@pytest.mark.parametrize("text", ["index-url = http://me:s3cret@127.0.0.1/\n", "[install]\ntimeout = soon\n"])
def test_a_configuration_that_cannot_be_read_is_an_error(fetch, pip_conf, text):
    pip_conf(text)
    with pytest.raises(WheelcheckError, match="cannot read pip's configuration") as caught:
        fetch("demo")
    assert "s3cret" not in str(caught.value)


def test_no_index_leaves_only_the_find_links(tmp_path, index, fetch, monkeypatch):
    index.add_wheel(version="2.0")
    monkeypatch.setenv("PIP_NO_INDEX", "true")
    with pytest.raises(WheelcheckError, match="pip is set to use no index and no find-links"):
        fetch("demo")
    monkeypatch.setenv("PIP_FIND_LINKS", make_wheel(tmp_path).as_uri())
    assert str(fetch("demo").version) == "1.0"
    assert index.requests == []


def test_the_pages_in_a_find_links_folder_are_read(tmp_path, index, fetch, monkeypatch):
    page = f'<a href="{index.url_of(index.add_wheel())}">demo</a>'
    folder = write_files(tmp_path / "links", {"wheels.html": page, "login.html": LOGIN_PAGE.decode()})
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", folder.as_uri())
    assert fetch("demo").name == "demo"


@pytest.mark.parametrize(("written", "sent"), [("me:opensesame%2F1", "me:opensesame/1"), ("opensesame", "opensesame:")])
def test_credentials_in_a_find_links_url_serve_for_its_files(index, fetch, monkeypatch, caplog, written, sent):
    index.page = "text/html", f'<a href="{index.url_of(index.add_wheel())}">demo</a>'.encode()
    index.credentials = sent
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", with_login(f"http://{index.host}/links/", written))
    with caplog.at_level(logging.DEBUG):
        assert fetch("demo").name == "demo"
    assert "opensesame" not in caplog.text


def test_credentials_do_not_follow_a_redirect_to_another_server(tmp_path, index, fetch):
    with serve(tmp_path / "other") as other:
        other.add_wheel()
        index.credentials, index.moved_to = "me:s3cret", f"http://{other.host}"
        assert fetch("demo", index_url=with_login(index.url, "me:s3cret")).name == "demo"
    assert [headers["Authorization"] for headers in other.headers] == [None, None]


@pytest.mark.parametrize(
    ("given", "redirected", "is_sent"),
    [
        ("https://me:s3cret@localhost/simple", "https://localhost:443/simple/demo/", True),
        ("https://me:s3cret@localhost:443/simple", "https://localhost/simple/demo/", True),
        ("http://me:s3cret@localhost:80/simple", "https://localhost/simple/demo/", True),
        ("https://me:s3cret@localhost/simple", "https://localhost:8443/simple/demo/", False),
        ("https://me:s3cret@localhost/simple", "http://localhost:443/simple/demo/", False),
        ("https://me:s3cret@localhost/simple", "http://localhost/simple/demo/", False),
    ],
)
def test_credentials_follow_a_redirect_that_only_spells_out_the_port(tmp_path, monkeypatch, given, redirected, is_sent):
    monkeypatch.setenv("NETRC", str(tmp_path / "absent"))
    login = Credentials(parse_url(given), [given], "disabled").configured_login(parse_url(redirected))
    assert login == (("me", "s3cret") if is_sent else None)


def test_each_index_of_one_server_gets_its_own_credentials(index, monkeypatch):
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", with_login(f"http://{index.host}/private", "me:s3cret"))
    search("demo")
    assert ["Authorization" in headers for headers in index.headers] == [False, True]


def test_a_url_that_is_not_valid_is_named_without_its_password(index, fetch):
    with pytest.raises(WheelcheckError, match="not a valid URL") as caught:
        fetch("demo", index_url=with_login(index.url, "me:s3cret/x"))
    assert "s3cret" not in str(caught.value)


def test_netrc_is_read_from_the_home_folder(tmp_path, index, fetch, monkeypatch):
    index.add_wheel()
    index.credentials = "me:s3cret"
    write_files(tmp_path, {".netrc": "machine 127.0.0.1 login me password s3cret\n"})
    monkeypatch.delenv("NETRC", raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert fetch("demo").name == "demo"


@pytest.mark.parametrize("kept_for", ["{0.url}/", "{0.host}"])
@pytest.mark.parametrize("provider", ["auto", "import", pytest.param("subprocess", marks=posix_only)])
def test_a_password_is_taken_from_the_keyring(tmp_path, index, fetch, monkeypatch, request, provider, kept_for):
    index.add_wheel()
    index.credentials = "me:s3cret"
    if provider == "subprocess":
        write_files(tmp_path, {"keyring": f"#!{sys.executable}{KEYRING}", "keyring.py": "raise RuntimeError"})
        (tmp_path / "keyring").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    else:
        write_files(tmp_path, {"keyring.py": KEYRING})
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "keyring", raising=False)
    request.addfinalizer(lambda: sys.modules.pop("keyring", None))
    monkeypatch.setenv("KEPT_FOR", kept_for.format(index))
    monkeypatch.setenv("PIP_INDEX_URL", with_login(index.url, "me"))
    monkeypatch.setenv("PIP_KEYRING_PROVIDER", provider)
    assert fetch("demo").name == "demo"
    monkeypatch.setenv("PIP_KEYRING_PROVIDER", "disabled")
    with pytest.raises(WheelcheckError, match=r"401.*check the credentials.*keyring"):
        fetch("demo")


@pytest.mark.parametrize("option", ["PIP_CERT", "REQUESTS_CA_BUNDLE", "PIP_TRUSTED_HOST"])
def test_a_private_certificate_needs_cert_or_trusted_host(tmp_path, index, fetch, monkeypatch, option):
    authority, tls = new_authority(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with serve(tmp_path / "private", tls) as private:
        private.add_wheel()
        with pytest.raises(WheelcheckError, match="certificate"):
            fetch("demo", index_url=private.url)
        monkeypatch.setenv(option, private.host if option == "PIP_TRUSTED_HOST" else str(tmp_path / "ca.pem"))
        assert fetch("demo", index_url=private.url).name == "demo"


def test_a_client_certificate_is_presented(tmp_path, index, fetch, monkeypatch):
    authority, tls = new_authority(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.configure_trust(tls)
    tls.verify_mode = ssl.CERT_REQUIRED
    monkeypatch.setenv("PIP_TRUSTED_HOST", "127.0.0.1")
    monkeypatch.setenv("PIP_CLIENT_CERT", str(tmp_path / "me.pem"))
    with serve(tmp_path / "private", tls) as private:
        private.add_wheel()
        with pytest.raises(WheelcheckError, match="client-cert cannot be read: No such file"):
            fetch("demo", index_url=private.url)
        authority.issue_cert("me").private_key_and_cert_chain_pem.write_to_path(tmp_path / "me.pem")
        assert fetch("demo", index_url=private.url).name == "demo"


@pytest.mark.parametrize("option", ["PIP_PROXY", "http_proxy"])
def test_requests_go_through_the_proxy(index, fetch, monkeypatch, option):
    index.add_wheel()  # it answers for any server, and so does as a proxy
    monkeypatch.setenv("PIP_INDEX_URL", closed_index_url())
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv(option, f"me:s3cret@{index.host}")
    assert fetch("demo").name == "demo"
    assert all("Proxy-Authorization" in headers for headers in index.headers)


@pytest.mark.filterwarnings("error::urllib3.exceptions.InsecureRequestWarning")
def test_a_trusted_host_behind_a_proxy_gives_no_warning(tmp_path, index, fetch, monkeypatch):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    new_authority().issue_cert("localhost").configure_cert(tls)
    monkeypatch.setenv("PIP_PROXY", index.host)
    monkeypatch.setenv("PIP_TRUSTED_HOST", "localhost")
    with serve(tmp_path / "private", tls) as private:
        private.add_wheel()
        index.tunnels_to = private
        assert fetch("demo", index_url=private.url.replace("127.0.0.1", "localhost")).name == "demo"
    assert index.requests


@pytest.mark.parametrize("option", ["no_proxy=127.0.0.1", "no_proxy=127.0.0.0/8", "PIP_NO_PROXY_ENV=1"])
def test_the_proxy_can_be_passed_by(index, fetch, monkeypatch, option):
    index.add_wheel()
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv("http_proxy", closed_index_url())
    monkeypatch.setenv(*option.split("="))
    assert fetch("demo").name == "demo"


def test_a_server_that_says_nothing_is_given_up(index, fetch, monkeypatch):
    monkeypatch.setenv("PIP_TIMEOUT", "0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(WheelcheckError, match="timed out"):
        fetch("demo", index_url=f"http://127.0.0.1:{silent.getsockname()[1]}/simple")


def test_a_passing_failure_is_retried(index, fetch, monkeypatch):
    index.add_wheel()
    monkeypatch.setenv("PIP_RETRIES", "1")
    index.failures = 3
    with pytest.raises(WheelcheckError, match="it answers 503"):
        fetch("demo")
    assert fetch("demo").name == "demo"


@pytest.mark.parametrize(("resumes", "hashes"), [(True, True), (False, True), (True, False)])
def test_a_download_that_is_cut_is_resumed_or_started_again(index, fetch, resumes, hashes):
    path = index.add_wheel()
    index.cuts, index.resumes, index.hashes = 2, resumes, hashes
    assert fetch("demo").path.read_bytes() == path.read_bytes()
    # Without a hash, nothing would show that the two parts are of different files.
    assert ("Range" in index.headers[-1]) == hashes


def test_a_server_that_resumes_in_small_parts_is_asked_for_each(index, fetch):
    path = index.add_wheel()
    index.cuts, index.resumes, index.longest_range = 1, True, path.stat().st_size // 4
    assert fetch("demo").path.read_bytes() == path.read_bytes()


def test_a_download_that_is_cut_after_its_last_byte_is_started_again(index, fetch):
    path = index.add_wheel()
    index.overstates, index.resumes = 1, True
    assert fetch("demo").path.read_bytes() == path.read_bytes()


def test_a_login_page_is_not_kept_as_the_wheel(index, fetch):
    index.page = "text/html", LOGIN_PAGE
    with pytest.raises(WheelcheckError, match="perhaps a login page"):
        fetch(f"http://{index.host}/login/demo-1.0-py3-none-any.whl")


@pytest.mark.parametrize(
    ("status", "page", "reply", "complete"),
    [
        (404, None, Reply.NO_SUCH_PROJECT, True),
        (403, None, Reply.CLOSED, False),
        (503, None, Reply.FAILED, False),
        (None, ("text/html", b"<a href='demo-1.0.tar.gz'>demo</a>"), Reply.LINKS, True),
        (None, ("text/html", LOGIN_PAGE), Reply.NO_INDEX_PAGE, False),
        (None, ("application/json", b'{"error": "log in"}'), Reply.NO_INDEX_PAGE, False),
    ],
)
def test_the_kinds_of_reply_are_told_apart(index, status, page, reply, complete):
    index.status, index.page = status, page
    found = search("demo")
    assert ([answer.reply for answer in found.answers], found.complete) == ([reply], complete)


def test_the_files_of_one_search_can_be_downloaded_side_by_side(index):
    paths = [index.add_wheel(version=f"1.{minor}") for minor in range(4)]
    with ThreadPoolExecutor() as pool:
        found = list(pool.map(download, [each.file for each in search("demo").files]))
    assert [path.read_bytes() for path, _ in found] == [path.read_bytes() for path in paths]
    assert index.requests.count("/simple/demo/") == 1


def test_building_loads_no_library_for_fetching():
    code = "import sys, pytest_wheelcheck._sources.building.frontends\n"
    code += "print({'urllib3', 'truststore', 'pip'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
