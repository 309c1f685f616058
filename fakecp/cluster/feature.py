"""How a part of the product joins the control plane."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from starlette.routing import BaseRoute

if TYPE_CHECKING:
    from fakecp.cluster.plane import ControlPlane


class Feature:
    """The constructor wires it in, before any object is made. The hooks run in the order in which they stand."""

    def __init__(self, plane: ControlPlane) -> None:
        self.plane = plane

    async def populate(self) -> None:
        """Create the objects of a new cluster. Not run when an existing data file is opened."""

    def start(self) -> None:
        """The controllers have been started."""

    def routes(self) -> Iterable[BaseRoute]:
        return ()

    def resync(self) -> None:
        """Drop private state after a reset."""

    def stop(self) -> None:
        """The controllers have been stopped."""
