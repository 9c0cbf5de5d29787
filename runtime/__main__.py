"""Started by torchrift under the target's Python, with its connection on descriptor 3.

By hand, `python worker --replay REQUESTS REPLIES` runs what `generate --requests` recorded.
"""

import gc
import socket
import sys

if sys.version_info < (3, 9):  # noqa: UP036
    sys.exit("torchrift needs Python 3.9 or later")

if sys.argv[1:] == ["--scripts"]:
    # Nothing else is imported, since reading a script needs no PyTorch.
    from torchrift_runtime.scripts.server import serve

    serve(descriptor=3)
elif sys.argv[1:] == ["--plain"]:
    from torchrift_runtime import plain

    plain.serve(descriptor=3)
elif len(sys.argv) == 1:
    gc.disable()  # the server collects once, when it has imported PyTorch
    from torchrift_runtime.modules import server

    server.serve(descriptor=3)
else:
    from torchrift_runtime.modules import child, replay

    if len(sys.argv) == 3 and sys.argv[1] == "--child":
        child.run_requests(socket.socket(fileno=int(sys.argv[2])), toolchain=None)
    elif len(sys.argv) == 4 and sys.argv[1] == "--replay":
        replay.replay(sys.argv[2], sys.argv[3])
    else:
        sys.exit(__doc__)
