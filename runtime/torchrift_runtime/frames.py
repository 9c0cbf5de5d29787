"""Length-prefixed JSON over a socket, as in support/channel.h."""

from __future__ import annotations

import json
import socket
import struct
from typing import Any

Message = dict[str, Any]
HEADER = struct.Struct("<I")


def encode(message: Message) -> bytes:
    # A lone surrogate, as in an undecodable path, is not valid JSON text.
    body = json.dumps(message, ensure_ascii=False).encode(errors="replace")
    return HEADER.pack(len(body)) + body


def is_complete(data: bytearray) -> bool:
    return len(data) >= HEADER.size and len(data) >= HEADER.size + HEADER.unpack_from(data)[0]


def receive(connection: socket.socket) -> Message | None:
    """The next message, or None when the other end is gone. Peers take turns, so none is cut."""
    data = bytearray()
    while not is_complete(data):
        chunk = connection.recv(1 << 20)
        if not chunk:
            return None
        data += chunk
    message: Message = json.loads(data[HEADER.size :])
    return message
