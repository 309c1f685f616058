from typing import NamedTuple

from fakecp.control.explain.naming import Ref


class Cause(NamedTuple):
    text: str
    culprit: Ref | None = None
    """The object to look at next."""
    waiting: bool = False
    """Time alone may mend it."""
    names_its_subject: bool = False
    """It reads the same in a sentence about an owner."""


class Trouble(NamedTuple):
    complaint: str
    """Follows the object's name: `is not Available`."""
    causes: list[Cause]
    """The likeliest first. There is at least one."""

    @property
    def health(self) -> str:
        return "waiting" if self.causes[0].waiting else "failing"

    def __str__(self) -> str:
        return f"{self.complaint}: {self.causes[0].text}"

    def seen_from_above(self, ref: Ref) -> Cause:
        """As the cause of its owner's trouble. Owners in between are left out."""
        cause = self.causes[0]
        if cause.names_its_subject:
            return cause
        return Cause(f"{ref.short} {self}", cause.culprit or ref, cause.waiting, names_its_subject=True)
