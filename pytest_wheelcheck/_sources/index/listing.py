"""What an index's page says about uploading one file."""

from __future__ import annotations

from typing import NamedTuple


class Listing(NamedTuple):
    """`status` is the project's, as in PEP 792. The file itself may be published, or another under its name."""

    location: str
    status: str = ""
    is_published: bool = False
    is_name_taken: bool = False
