"""Read access to a database."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field, fields

from . import _core
from ._commands import FileName

DEFAULT_DATABASE = "torchrift.db"


@dataclass(frozen=True)
class Finding:
    """One cause. `status` is what runs have shown, and `triage` what a person has decided."""

    id: str
    title: str
    kind: str
    stage: str
    family: str
    status: str
    count: int
    triage: str | None
    note: str | None = field(repr=False)
    url: str | None = field(repr=False)
    first_version: str = field(repr=False)
    last_version: str = field(repr=False)
    detail: str = field(repr=False)
    reproducer: str = field(repr=False)
    module: str | None = field(default=None, repr=False)
    culprit: str | None = field(default=None, repr=False)


def findings(db: FileName = DEFAULT_DATABASE) -> list[Finding]:
    """All findings, the gravest first."""
    rows = json.loads(_core.findings(os.fspath(db)))
    return [Finding(**{key.name: row[key.name] for key in fields(Finding)}) for row in rows]


def finding(id: str, db: FileName = DEFAULT_DATABASE) -> Finding:
    """The one finding whose id starts with `id`."""
    matches = [other for other in findings(db) if other.id.startswith(id)]
    if len(matches) != 1:
        raise _core.Error(f"{len(matches)} findings have an id that starts with {id!r}")
    return matches[0]


def report(id: str, db: FileName = DEFAULT_DATABASE) -> str:
    """A draft for an issue, in Markdown."""
    return str(json.loads(_core.report(os.fspath(db), id)))
