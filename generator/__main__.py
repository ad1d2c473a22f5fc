import sys

from .commands.cli import script

sys.exit(script())
