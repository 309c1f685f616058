import sys

from fakecp.cli.main import main

sys.exit(main())
