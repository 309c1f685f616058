"""Generated names, UIDs and tie-breaks. With a seed they repeat from run to run; credentials never come from here."""

import random

NAME_ALPHABET = "bcdfghjklmnpqrstvwxz2456789"
MAX_PREFIX = 58
_UUID_KEPT, _UUID_VERSION_4 = ~(0xF000 << 64 | 0xC000 << 48), 0x4000 << 64 | 0x8000 << 48


def uuid_of(bits: int) -> str:
    """As `uuid.UUID(int=bits, version=4)` prints, at a quarter of its cost. Each request and each object needs one."""
    text = f"{bits & _UUID_KEPT | _UUID_VERSION_4:032x}"
    return f"{text[:8]}-{text[8:12]}-{text[12:16]}-{text[16:20]}-{text[20:]}"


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
        return uuid_of(self._uids.getrandbits(128))

    def name(self, prefix: str) -> str:
        return prefix[:MAX_PREFIX] + "".join(self.names.choices(NAME_ALPHABET, k=5))
