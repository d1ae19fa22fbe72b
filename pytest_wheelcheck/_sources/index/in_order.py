"""Searching indexes one at a time, for a name that may be private, and telling an index from a mistyped address."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..._errors import WheelcheckError, hide_expected
from ..._text import printable
from ..._wheel.sdistname import SDIST_SUFFIXES
from . import pages
from .links import Page, read_page
from .named import PIP, Index, address_of
from .pages import Answer, Reply, SearchResult
from .pip_config import PipConfig, read_config
from .session import RequestError, Session

__tracebackhide__ = hide_expected

# The public index and each mirror of it have this project, and its page is far smaller than their root page.
_EVER_PRESENT_PROJECT = "pip"
_START_OF_ROOT_PAGE = 2**16


def search(project: str, indexes: Sequence[Index], find_links: tuple[str, ...] = ()) -> SearchResult:
    """Ask one index after another, and stop at the first that has the project or gives no clear answer."""
    answers: list[Answer] = []
    for index in indexes:
        found = pages.search_with(project, _config_for(index)).answers
        if found and found[0].reply is Reply.CLOSED:
            found[0] = _read_refusal(found[0], is_last=index is indexes[-1])
        answers += found
        if not SearchResult(answers).complete or any(answer.files or answer.status for answer in found):
            break
    if find_links:
        answers += pages.search_with(project, replace(read_config(), indexes=(), find_links=find_links)).answers
    return SearchResult(answers)


def confirm_first_release(project: str, found: SearchResult) -> None:
    """Raise unless each index that lacks the project shows that it is an index. A mistyped one lacks every project."""
    if any(answer.is_index and answer.files for answer in found.answers):
        return
    for answer in found.answers:
        if answer.is_index and answer.reply is not Reply.LINKS and not _is_index(answer.url):
            raise WheelcheckError(
                printable(
                    f"cannot tell whether this is the first release of {project}: {answer.location} has no page for "
                    "it, and no list of projects either, so it may not be an index. Check the address. For a first "
                    "release, do not ask for the previous one."
                )
            )


def _config_for(index: Index) -> PipConfig:
    if index is PIP:
        return read_config()
    config = read_config(index.url)
    config = replace(config, trusted_hosts=(*config.trusted_hosts, *index.plain_http_hosts))
    return replace(config, indexes=(), find_links=(index.url,)) if index.is_flat else config


def _read_refusal(answer: Answer, *, is_last: bool) -> Answer:
    """Interpret a 403. A storage bucket gives it for a missing project, and other servers for a refused login."""
    if not is_last and answer.is_index and _is_index(answer.url):
        return replace(answer, reply=Reply.NO_SUCH_PROJECT, problem="")
    return replace(answer, reply=Reply.FAILED)


def _is_index(url: str) -> bool:
    if not pages.is_remote(url):
        folder = pages.local_path(url)
        return folder.is_dir() and not (folder / "simple").is_dir()
    config = _config_for(Index(url))
    if pages.search_with(_EVER_PRESENT_PROJECT, config).files:
        return True
    with suppress(RequestError, ValueError):
        with Session(config).get(f"{url.rstrip('/')}/", {"Accept": "text/html, */*; q=0.1"}) as (response, final_url):
            start = response.read(_START_OF_ROOT_PAGE) if response.status == 200 else None
        if start is not None and address_of(final_url).endswith(address_of(url).rpartition("/")[2]):
            is_json_list = start.lstrip().startswith(b"{") and b'"projects"' in start
            return is_json_list or _lists_projects(read_page(start, final_url), final_url)
    return False


def _lists_projects(page: Page, url: str) -> bool:
    """Return whether this is the root page of PEP 503, whose links lead to one subfolder for each project."""
    if page.declares_simple_api:
        return True
    if page.asks_for_password:
        return False
    if not page.links:  # An index that has no project yet.
        return not page.text or "simple" in page.text.lower()
    root = f"{address_of(url)}/"
    names = [address_of(link.url).removeprefix(root) for link in page.links]
    projects = [name for name in names if re.fullmatch(r"[\w.-]+", name)]
    is_above_an_index = "simple" in projects
    holds_files = any(name.endswith((".whl", *SDIST_SUFFIXES)) for name in projects)
    return 2 * len(projects) >= len(names) and not (is_above_an_index or holds_files)
