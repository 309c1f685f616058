"""Which pods a test means."""

import fnmatch
from dataclasses import dataclass

from fakecp.api import labels, meta
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.files.settings import Settings
from fakecp.sdk.controller import Program


@dataclass(frozen=True, kw_only=True)
class PodChoice(Settings):
    """What is left empty narrows nothing."""

    namespace: str = ""
    pod: str = ""
    """A name, or a pattern with `*`."""
    selector: str = ""
    image: str = ""

    def __post_init__(self) -> None:
        labels.parse(self.selector)

    def covers(self, pod: Object, container: str = "") -> bool:
        """The image is looked for in that container, or else in all of them."""
        has_image = Program.by_image(self.image, "").matches
        members = [*(each for _, each in pods.containers(pod)), *pod["spec"].get("ephemeralContainers", ())]
        return (
            self.namespace in ("", meta.namespace(pod))
            and fnmatch.fnmatchcase(meta.name(pod), self.pod or "*")
            and labels.parse(self.selector).matches(meta.labels(pod))
            and (not self.image or any(has_image(each) for each in members if container in ("", each["name"])))
        )
