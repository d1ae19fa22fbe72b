"""What an index says about a file that is about to be uploaded: whether it is there already, or its name is taken."""

from __future__ import annotations

from typing import NamedTuple


class Listing(NamedTuple):
    """What the index at `location` says of one local file.

    `status` is the project's status, as in PEP 792. `is_published` means that this very file is on the index, and
    `is_name_taken` that the index has a different file of the same name.
    """

    location: str
    status: str = ""
    is_published: bool = False
    is_name_taken: bool = False
