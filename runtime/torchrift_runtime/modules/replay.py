"""Runs recorded requests without torchrift, so that their replies can be judged elsewhere."""

from __future__ import annotations

import json
import sys

from .. import target
from .child import Child

SECONDS = 300
MEMORY_BYTES = 16 << 30


def replay(requests_path: str, replies_path: str) -> None:
    with open(requests_path, encoding="utf-8") as requests:
        records = [json.loads(line) for line in requests]
    needs_gpu = any("option cuda" in record["program"] for record in records)
    facts = target.describe(with_gpu=needs_gpu)
    if "error" in facts:
        sys.exit(facts["error"])
    if needs_gpu:
        target.divide_as_eager()
    child = Child.spawned()
    with open(replies_path, "x", encoding="utf-8") as replies:
        for record in records:
            record.update(target=facts, replies=[])
            for module in record["modules"]:
                if not child.is_alive:
                    child = Child.spawned()
                reply = child.run({"module": module}, SECONDS, MEMORY_BYTES)
                reply.pop("features", None)
                record["replies"].append(reply)
            print(json.dumps(record), file=replies, flush=True)
    child.stop()
