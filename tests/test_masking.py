"""Secrets are masked in what is stored and shown, and harmless values are not."""

import time
from urllib.parse import quote

import pytest

from pytest_wheelcheck import BuildLog
from pytest_wheelcheck._secrets import Scrubber, without_secrets
from support.verdicts import command
from support.wheels import make_wheel

VALUE = "madeUp-0123456789"
LOG = """\
* Building wheel...
running bdist_wheel
a.c:2:3: warning: {} [-Wcpp]
Successfully built demo-1.0-py3-none-any.whl
"""


@pytest.mark.parametrize(
    "name",
    "API_KEY_PROD MYSQL_PWD PGPASSWORD npm_config__authToken GH_PAT DB_PASS_2 SLACK_WEBHOOK_URL AZURE_SAS".split(),
)
def test_the_names_of_secret_variables(name):
    assert Scrubber({name: VALUE})(f"using {VALUE}.") == "using ****."


@pytest.mark.parametrize("value", ["/madeUp01234/56789abc+A", "hunterdog", "pa ss'wo\\rd/1"])
def test_a_value_is_masked_however_it_is_spelt(value):
    scrub = Scrubber({"MY_SECRET": value})
    assert scrub(f"{value} {quote(value, safe='')} {repr(value)[1:-1]}") == "**** **** ****"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PWD", "/nowhere/project"),
        ("TOKENIZERS_PARALLELISM", "sequential"),
        ("USE_TOKEN", "false"),
        ("DB_PASSWORD", "postgres"),
        ("KEY_FILE", "keys/deploy.pem"),
        ("GIT_AUTHOR_EMAIL", "someone@example.org"),
    ],
)
def test_a_harmless_value_is_left(name, value):
    assert Scrubber({name: value})(value) == value


@pytest.mark.parametrize("prefix", ["pypi-AgE", "ghp_", "github_pat_", "glpat-"])
def test_an_issued_token_is_masked_whatever_its_variable_is_called(prefix):
    token = prefix + "madeUp" * 6
    assert Scrubber({"RELEASE_LOGIN": token})(f"using {token}.") == "using ****."


@pytest.mark.parametrize("secret", [f"${VALUE}", f"%{VALUE}"])
def test_a_secret_inside_a_variable_may_look_like_a_reference(secret):
    assert Scrubber({"CMAKE_ARGS": f"-DAPI_KEY={secret}"})(f"using {secret}.") == "using ****."


def test_a_path_to_a_key_is_left(tmp_path):
    assert Scrubber({"SIGNING_KEY": str(tmp_path)})(f"in {tmp_path}/a.c") == f"in {tmp_path}/a.c"


def test_a_password_that_is_the_projects_name_does_not_spoil_the_log(monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "tidetables")
    text = LOG.replace("demo", "tidetables")
    assert BuildLog.from_text(text).text == text


@pytest.mark.parametrize("line", ["+ export API_TOKEN={}", 'cmake -DAPI_KEY="{}" .', "env = {{'DB_PASSWORD': '{}'}}"])
def test_a_variable_of_another_machine_is_masked_beside_its_name(line):
    assert BuildLog.from_text(line.format(VALUE)).text == line.format("****")


@pytest.mark.parametrize(
    "name",
    "API_AUTH GH_PAT JWT SESSION_COOKIE SLACK_WEBHOOK_URL DB_PW AZURE_CONNECTION_STRING BEARER AWS_CREDS SALT".split(),
)
def test_a_name_that_is_secret_in_the_environment_is_secret_in_a_log(name):
    assert Scrubber({name: VALUE})(VALUE) == "****"
    assert BuildLog.from_text(f"+ export {name}={VALUE}").text == f"+ export {name}=****"


@pytest.mark.parametrize("name", ["PATH", "GIT_AUTHOR", "LD_LIBRARY_PATH", "USE_SASL", "PWD", "SSH_AUTH_SOCK"])
def test_a_name_that_only_resembles_a_secret_one_keeps_its_value(name):
    assert BuildLog.from_text(f"{name}={VALUE}").text == f"{name}={VALUE}"


@pytest.mark.parametrize("line", ['CACHE_KEY="a API_TOKEN={} b"', "KEY_FILE=a.pem;API_TOKEN={}", "KEY=$A,JWT={}"])
def test_a_secret_inside_the_value_of_a_harmless_name_is_masked(line):
    assert BuildLog.from_text(line.format(VALUE)).text == line.format("****")


@pytest.mark.parametrize("line", ["https://me:{0}_JWT={0}@127.0.0.1/a", "https://127.0.0.1,TOKEN={0}@{0}"])
def test_a_login_and_an_assignment_that_overlap_are_both_masked(line):
    assert Scrubber()(line.format(VALUE)) == "https://****"


@pytest.mark.parametrize("scheme", ["https://", "https:/", "https:\\"])
@pytest.mark.parametrize("password", ["a/{}", "1/{}", "a b{}", "a b{}@c", "a/@{}"])
def test_a_password_of_any_length_is_masked_in_a_malformed_url(scheme, password):
    url = f"{scheme}me:{password.format('x' * 5000)}@127.0.0.1/a"
    assert without_secrets(f"bad: {url} for me") == f"bad: {scheme}****@127.0.0.1/a for me"


@pytest.mark.parametrize("scheme", ["https://", "https:/"])
@pytest.mark.parametrize("login", ["me@example.org:a b", "me@example.org:a/b", "me: a b"])
def test_a_password_is_masked_after_an_email_address_or_a_space(scheme, login):
    assert without_secrets(f"{scheme}{login}@127.0.0.1/a") == f"{scheme}****@127.0.0.1/a"


@pytest.mark.parametrize("url", ["https://example.org:", "http://[::1]:80/a", "file:///C:/a.whl"])
def test_a_long_message_is_not_masked_up_to_a_distant_at_sign(url):
    text = f"cannot read {url} {'the reason is long, ' * 6}so ask a@example.org"
    assert without_secrets(text) == text


@pytest.mark.parametrize("text", ["http://127.0.0.1:80/a is not demo @ file", "http://host: down\nask a@example.org"])
def test_a_later_at_sign_does_not_make_a_login(text):
    assert without_secrets(text) == text


@pytest.mark.parametrize("quote_mark", "'\"")
def test_a_quoted_value_of_any_length_is_masked(quote_mark):
    line = f"API_KEY={quote_mark}{{}}{quote_mark}"
    assert Scrubber()(line.format("x " * 5000)) == line.format("****")


@pytest.mark.timing
@pytest.mark.parametrize("piece", ["http:/a:1/", "http:/a:b ", "http:/a@", "http:/", "KEY='a KEY=\"a "])
@pytest.mark.parametrize("end", ["", " @"])
def test_masking_a_long_message_takes_little_time(piece, end):
    start = time.process_time()
    without_secrets(piece * 50_000 + end)
    assert time.process_time() - start < 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_log_from_elsewhere_is_masked_in_every_format(tmp_path, monkeypatch, encoding):
    monkeypatch.setenv("DEPLOY_TOKEN", VALUE)
    monkeypatch.chdir(tmp_path)
    log = tmp_path / "build.log"
    log.write_text(LOG.format(f"using {VALUE[:9]}\x1b[0m{VALUE[9:]}"), encoding)
    wheel = make_wheel(tmp_path / "dist")
    runs = [("check", wheel, "--log", log, "--format", form) for form in ("text", "json", "github", "markdown")]
    runs += [("log", log, "--format", form) for form in ("text", "json")]
    for arguments in runs:
        done = command(*arguments)
        assert "using" in done.out
        assert "madeUp" not in done.out + done.err
