"""The `kerr-render` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs it on the process's arguments, and returns its exit status."""
    # Python's own handler would wait for the command to end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["kerr-render", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
