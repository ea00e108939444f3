"""`python -m gridcheck` is the gridcheck command."""

import os
import signal
import subprocess
import sys

from ._command import find_binary


def main() -> None:
    command = [find_binary(), *sys.argv[1:]]
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl-C reaches the child, whose exit code is kept.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
