"""Where a lesson is served, remembered so that phones and open tabs find it again after a resume.

It is kept in the user's cache and not in the lesson's folder, because folders are handed around:
one must neither give away its links nor choose the network that another computer listens on.
"""

import hashlib
import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from goodbot.errors import InputError
from goodbot.files import read_json, write_json
from goodbot.model import Model
from goodbot.sim.cache import cache_root, this_user

LOOPBACK, EVERY_ADDRESS = "127.0.0.1", "0.0.0.0"

Token = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{22}$")]


def new_token() -> str:
    """A secret for a link: 128 random bits."""
    return secrets.token_urlsafe(16)


class Address(Model):
    """The parts of a lesson's two links."""

    host: str | None = None
    """Without one, only this computer can reach the lesson, and there is no remote."""
    port: int = Field(0, ge=0, le=65535)
    token: Token = Field(default_factory=new_token)
    remote_token: Token = Field(default_factory=new_token)
    """The whole room can read this one off the wall, so it only opens the remote."""

    @classmethod
    def recall(cls, folder: Path) -> Self | None:
        """Where this user last served the lesson in a folder, if that is known."""
        with suppress(InputError, OSError):
            return cls.parse(read_json(_file_for(folder)).get("address"), "address")
        return None

    def remember(self, folder: Path) -> None:
        """Note it for `recall`. With a cache that cannot be written, a resume gets new links."""
        with suppress(InputError, OSError):
            file = _file_for(folder)
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_json(file, {"address": self.model_dump()})


def _file_for(folder: Path) -> Path:
    # The task's file is written once, so its time tells a lesson from a later one in its place.
    written = (folder / "task.toml").stat().st_mtime_ns
    key = hashlib.sha256(os.fsencode(f"{folder.resolve()} {written}")).hexdigest()
    # Several users may share one cache, and each one's links are private.
    return cache_root() / f"links-{this_user()}" / f"{key[:32]}.json"
