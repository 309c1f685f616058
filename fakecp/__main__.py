import os
import sys

# `python -m` puts the working folder first, where a user's `yaml.py` would take the place of ours.
if sys.path[0] == os.getcwd():
    del sys.path[0]

from fakecp.cli.main import main

sys.exit(main())
