"""What stands between a container's turn and its start: the back-off, its image and its configuration."""

from fakecp.api import meta
from fakecp.api.field import quote
from fakecp.controllers.kubelet import handlers, images
from fakecp.controllers.kubelet.containers import Container
from fakecp.controllers.kubelet.look import Look
from fakecp.controllers.kubelet.sources import Missing, Sources
from fakecp.gocompat import times

PULL_BACK_OFF_SECONDS = 10


def attempt(look: Look, container: Container, sources: Sources) -> bool:
    """Returns whether it now runs. While its postStart hook sleeps, a container is not reported as running."""
    state = look.state
    if container.created_at is None:
        if not (_has_backed_off(look, container) and _pull(look, container) and _configure(look, container, sources)):
            return False
        container.created_at = look.now
        state.note("Pulled", _pulled(container), container)
        state.note("Created", f"Created container: {container.name}", container)
        state.note("Started", f"Started container {container.name}", container)
    if not look.is_due(container.created_at + handlers.hook_seconds(look, container, "postStart")):
        return False
    container.start(state.uid, container.created_at)
    return True


def _has_backed_off(look: Look, container: Container) -> bool:
    if container.restart_at is None or look.is_due(container.restart_at):
        return True
    pod = look.state.long_name
    message = f"back-off {times.duration(container.back_off)} restarting failed container={container.name} pod={pod}"
    event = f"Back-off restarting failed container {container.name} in pod {pod}"
    _wait(look, container, "CrashLoopBackOff", message, ("BackOff", event))
    return False


def _wait(look: Look, container: Container, reason: str, message: str, *warnings: tuple[str, str]) -> None:
    if container.waiting != (waiting := {"reason": reason, "message": message}):
        container.waiting = waiting
        for warning in warnings:
            look.state.note(*warning, container, warning=True)


def _pull(look: Look, container: Container) -> bool:
    if problem := images.problem(container.image):
        image = quote(container.image)
        message = f"Failed to apply default image tag {image}: couldn't parse image name {image}: {problem}"
        warnings = ("InspectFailed", message), ("Failed", "Error: InvalidImageName")
        _wait(look, container, "InvalidImageName", message, *warnings)
        return False
    if (cause := look.setting("image-pull-error", container)) is None:
        return True
    _fail_to_pull(look, container, cause)
    return False


def _fail_to_pull(look: Look, container: Container, cause: str) -> None:
    image = quote(container.image)
    if container.spec.get("imagePullPolicy") == "Never":
        message = f"Container image {image} is not present with pull policy of Never"
        warnings = ("ErrImageNeverPull", message), ("Failed", "Error: ErrImageNeverPull")
        _wait(look, container, "ErrImageNeverPull", message, *warnings)
        return
    if container.pull_failed_at is None:
        container.pull_failed_at = look.now
        look.state.note("Pulling", f"Pulling image {image}", container)
    if look.is_due(container.pull_failed_at + PULL_BACK_OFF_SECONDS):
        message = f"Back-off pulling image {image}: ErrImagePull: {cause}"
        if meta.dig(container.waiting, "message") != message:
            look.state.note("BackOff", f"Back-off pulling image {image}", container)
        _wait(look, container, "ImagePullBackOff", message, ("Failed", "Error: ImagePullBackOff"))
    else:
        failed = ("Failed", f"Failed to pull image {image}: {cause}")
        _wait(look, container, "ErrImagePull", cause, failed, ("Failed", "Error: ErrImagePull"))


def _pulled(container: Container) -> str:
    if container.spec.get("imagePullPolicy") == "Always" or container.pull_failed_at is not None:
        return f"Successfully pulled image {quote(container.image)} in 0s (0s including waiting). Image size: 0 bytes."
    return f"Container image {quote(container.image)} already present on machine"


def _configure(look: Look, container: Container, sources: Sources) -> bool:
    try:
        sources.check(container.spec)
        _verify_non_root(look, container)
    except Missing as error:
        _wait(look, container, "CreateContainerConfigError", str(error), ("Failed", f"Error: {error}"))
        return False
    return True


def _verify_non_root(look: Look, container: Container) -> None:
    security = look.state.pod["spec"].get("securityContext", {}) | container.spec.get("securityContext", {})
    if not security.get("runAsNonRoot"):
        return
    where = f"(pod: {quote(look.state.long_name)}, container: {container.name})"
    if security.get("runAsUser") == 0:
        raise Missing(f"container's runAsUser breaks non-root policy {where}")
    if "runAsUser" in security or (stated := look.setting("image-user", container)) is None:
        return
    user = stated.partition(":")[0] or "0"
    if not user.isdecimal():
        unverified = f"image has non-numeric user ({user}), cannot verify user is non-root"
        raise Missing(f"container has runAsNonRoot and {unverified} {where}")
    if not user.strip("0"):
        raise Missing(f"container has runAsNonRoot and image will run as root {where}")
