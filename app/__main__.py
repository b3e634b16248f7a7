"""`python -m oddsmith.app` is the `oddsmith` command."""

import sys

from oddsmith.app.cli import main

if __name__ == "__main__":
    sys.exit(main())
