"""A namespace on a server, with webhooks that apply only there. Requests are steps of a conformance scenario."""

from tools import conformance

ADMISSION = "/apis/admissionregistration.k8s.io/v1"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
MAPS = "/api/v1/namespaces/$ns/configmaps"
PODS = "/api/v1/namespaces/$ns/pods"
POD = {"metadata": {"name": "a"}, "spec": {"containers": [{"name": "app", "image": "app:1"}]}}
FREE = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}


def rule(resource, *operations, group="", version="v1"):
    return {"operations": operations or ["*"], "apiGroups": [group], "apiVersions": [version], "resources": [resource]}


def widgets(version):
    return f"/apis/$ns.example.com/{version}/namespaces/$ns/widgets"


def widget(version, name="a", **spec):
    return {"apiVersion": f"$ns.example.com/{version}", "kind": "Widget", "metadata": {"name": name}, "spec": spec}


class Stage:
    def __init__(self, kubeconfig, hooks):
        self._play, self._hooks = conformance.Play(conformance.Server(kubeconfig), {}, {}), hooks
        self.namespace, self.masked = self._play.namespace, self._play.mask

    def __enter__(self):
        self.made("/api/v1/namespaces", {"metadata": {"name": "$ns", "labels": {"stage": "$ns"}}})
        return self

    def __exit__(self, *_):
        for path in reversed(self._play.litter):
            self(delete=path)

    def __call__(self, **step):
        """The answer's `code`, `body` and `warnings`."""
        return self._play.request(step)

    def wait(self, **step):
        self._play.step(step)

    def made(self, path, body):
        answer = self(post=path, body=body)
        assert answer["code"] == 201, answer
        return answer["body"]

    def create_map(self, name="a", query="", **metadata):
        return self(post=MAPS + query, body={"metadata": {"name": name} | metadata, "data": {"k": "v"}})

    def hook(self, name, answer, *rules, **settings):
        return {
            "name": f"{name}.example.com",
            "clientConfig": self._hooks.serve(name, answer),
            "rules": list(rules) or [rule("configmaps")],
            "namespaceSelector": {"matchLabels": {"stage": "$ns"}},
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
        } | settings

    def install(self, kind, *hooks):
        """Returns once they are in force, which on the real server takes a moment."""
        marker = self.hook(kind.lower(), lambda _: {"allowed": False}, rule("secrets", "CREATE"))
        marker["objectSelector"] = {"matchLabels": {"marker": kind}}
        body = {"metadata": {"name": "$ns"}, "webhooks": [marker, *hooks]}
        self.made(f"{ADMISSION}/{kind.lower()}webhookconfigurations", body)
        probe = {"metadata": {"name": "probe", "labels": {"marker": kind}}}
        self.wait(post="/api/v1/namespaces/$ns/secrets?dryRun=All", body=probe, until=marker["name"])

    def define_widgets(self, specs, **more):
        """`specs` has the schema of `spec` in each version. The first is stored."""
        versions = [
            {"name": name, "served": True, "storage": not index, "subresources": {"status": {}}}
            | {"schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec, "status": FREE}}}}
            for index, (name, spec) in enumerate(specs.items())
        ]
        spec = {"group": "$ns.example.com", "scope": "Namespaced", "names": {"plural": "widgets", "kind": "Widget"}}
        self.made(CRDS, {"metadata": {"name": "widgets.$ns.example.com"}, "spec": spec | {"versions": versions} | more})
        self.wait(get=widgets(next(iter(specs))), until=200)
