from fakecp.api import field
from fakecp.api.meta import Object
from fakecp.domain import pods
from fakecp.sdk.admission import AdmissionRequest, Operation, Rule
from fakecp.sdk.plugin import Plugin


class AlwaysPullImages(Plugin):
    """Stop a pod from using a cached image that its owner has no credentials to pull."""

    rule = Rule({"pods"}, {Operation.CREATE, Operation.UPDATE})

    def mutate(self, request: AdmissionRequest) -> None:
        if _brings_new_image(request):
            for _, container in pods.containers(request.object):
                container["imagePullPolicy"] = "Always"

    def validate(self, request: AdmissionRequest) -> None:
        # Webhooks run between the two phases and may have undone the mutation.
        if _brings_new_image(request):
            for path, container in pods.containers(request.object):
                if (policy := container["imagePullPolicy"]) != "Always":
                    raise request.forbidden(field.not_supported(f"{path}.imagePullPolicy", policy, ["Always"]))


def _brings_new_image(request: AdmissionRequest) -> bool:
    return not request.old or not _images(request.object) <= _images(request.old)


def _images(pod: Object) -> set[str]:
    return {container.get("image", "") for _, container in pods.containers(pod)}
