"""The `fakecp` command."""
