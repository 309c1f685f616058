"""Generated names, UIDs and tie-breaks. With a seed they repeat from run to run; credentials never come from here."""

import random
import uuid

NAME_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"
MAX_PREFIX = 58


class Entropy:
    def __init__(self, seed: int | None, revision: int = 0) -> None:
        """The stored revision is mixed in, so that a restarted server does not hand out the same UIDs again."""
        self._seed = seed
        self._uids = self.stream(f"uids/{revision}")
        self.names = self.stream("names")
        """A reset takes this back, so a test gets the same names whatever ran before it. UIDs go on."""

    def stream(self, purpose: str) -> random.Random:
        return random.Random(None if self._seed is None else f"{self._seed}/{purpose}")

    def uid(self) -> str:
        return str(uuid.UUID(int=self._uids.getrandbits(128), version=4))

    def name(self, prefix: str) -> str:
        return prefix[:MAX_PREFIX] + "".join(self.names.choices(NAME_ALPHABET, k=5))
