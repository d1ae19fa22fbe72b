"""Searching indexes one at a time, and checking that a URL really is an index.

The search stops at the first index that has the project, so that an unrelated public project is not mistaken for a
private project of the same name.
"""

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
_START_OF_ROOT_PAGE = 2**16  # Only this many bytes of an index's root page are read.


def search(project: str, indexes: Sequence[Index], find_links: tuple[str, ...] = ()) -> SearchResult:
    """Ask one index after another, and stop at the first that has the project or gives no clear answer."""
    answers: list[Answer] = []
    for index in indexes:
        new_answers = pages.search_with(project, _config_for(index)).answers
        if new_answers and new_answers[0].reply is Reply.CLOSED:
            new_answers[0] = _interpret_closed(new_answers[0], is_last=index is indexes[-1])
        answers += new_answers
        has_project = any(answer.has_project for answer in new_answers)
        if has_project or not SearchResult(answers).complete:
            break
    if find_links:
        config = replace(read_config(), indexes=(), find_links=find_links)
        answers += pages.search_with(project, config).answers
    return SearchResult(answers)


def confirm_first_release(project: str, result: SearchResult) -> None:
    """Raise if the project may seem unpublished only because the URL of an index is wrong.

    A mistyped URL answers 404 for every project. So each index that has no page for the project is checked for being an
    index at all, unless another index has files of the project.
    """
    if any(answer.is_index and answer.files for answer in result.answers):
        return
    for answer in result.answers:
        if answer.is_index and answer.reply is not Reply.LINKS and not _is_index(answer.url):
            raise WheelcheckError(
                printable(
                    f"cannot tell whether this is the first release of {project}: {answer.location} has no page for "
                    "it, and no list of projects either, so it may not be an index. Check the address. For a first "
                    "release, do not ask for the previous one."
                )
            )


def _config_for(index: Index) -> PipConfig:
    """Return pip's configuration, changed so that only this index is searched."""
    if index is PIP:
        return read_config()
    config = read_config(index.url)
    config = replace(config, trusted_hosts=(*config.trusted_hosts, *index.plain_http_hosts))
    if index.is_flat:
        return replace(config, indexes=(), find_links=(index.url,))
    return config


def _interpret_closed(answer: Answer, *, is_last: bool) -> Answer:
    """Turn a `CLOSED` answer, such as a 403, into `NO_SUCH_PROJECT` or `FAILED`.

    A storage bucket answers 403 for a missing project, but other servers answer 403 for rejected credentials. The
    project counts as missing only if the index serves other pages, and there is a later index to search.
    """
    if not is_last and answer.is_index and _is_index(answer.url):
        return replace(answer, reply=Reply.NO_SUCH_PROJECT, problem="")
    return replace(answer, reply=Reply.FAILED)


def _is_index(url: str) -> bool:
    """Return whether there is a package index at the URL, judged by a well-known project or by the root page."""
    if not pages.is_remote(url):
        folder = pages.local_path(url)
        return folder.is_dir() and not (folder / "simple").is_dir()
    config = _config_for(Index(url))
    if pages.search_with(_EVER_PRESENT_PROJECT, config).files:
        return True
    with suppress(RequestError, ValueError):
        root_url = f"{url.rstrip('/')}/"
        with Session(config).get(root_url, {"Accept": "text/html, */*; q=0.1"}) as (response, final_url):
            if response.status != 200:
                return False
            start = response.read(_START_OF_ROOT_PAGE)
        last_segment = address_of(url).rpartition("/")[2]
        if not address_of(final_url).endswith(last_segment):
            return False  # The server has redirected to another page, such as a login page.
        is_json_list = start.lstrip().startswith(b"{") and b'"projects"' in start
        return is_json_list or _lists_projects(read_page(start, final_url), final_url)
    return False


def _lists_projects(page: Page, url: str) -> bool:
    """Return whether this is the root page of PEP 503, whose links lead to one subfolder for each project."""
    if page.declares_simple_api:
        return True
    if page.asks_for_password:
        return False
    if not page.links:  # This may be an index that has no project yet.
        return not page.text or "simple" in page.text.lower()
    root = f"{address_of(url)}/"
    names = [address_of(link.url).removeprefix(root) for link in page.links]
    projects = [name for name in names if re.fullmatch(r"[\w.-]+", name)]
    is_above_an_index = "simple" in projects
    holds_files = any(name.endswith((".whl", *SDIST_SUFFIXES)) for name in projects)
    mostly_lists_projects = 2 * len(projects) >= len(names)
    return mostly_lists_projects and not is_above_an_index and not holds_files
