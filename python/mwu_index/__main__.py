"""The `mwu-index` command."""

import signal
import sys

from . import _native


def main() -> None:
    # The engine handles Ctrl-C itself, and Python's handler would run only once the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(sys.argv))


if __name__ == "__main__":
    main()
