"""The `kerr-render` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command on `sys.argv`, and returns its exit status."""
    # `_native` is the Rust extension. Python's own handler of Ctrl-C would not run until that had
    # returned.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_cli(["kerr-render", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
