"""`python -m tests.standin` serves plausible answers until it is interrupted, and prints its address."""

import argparse
import contextlib
import threading

from tests.standin.server import StandIn

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--latency", type=float, default=0.0, help="seconds before each reply")
with StandIn(latency=parser.parse_args().latency, keep_calls=False) as server, contextlib.suppress(KeyboardInterrupt):
    print(server.url, flush=True)
    threading.Event().wait()
