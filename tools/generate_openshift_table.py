"""Write the table of the OpenShift kinds that cannot be CRDs, from the `oc` on PATH.

Their names may hold characters that a custom object's cannot, or they are views that nothing stores.
"""

from pathlib import Path

from tools import generate_tables, go_types, reference

PACKAGE = "com.github.openshift.api"
KINDS = (
    "authorization.v1.LocalResourceAccessReview",
    "authorization.v1.ResourceAccessReview",
    "authorization.v1.SubjectAccessReview",
    "oauth.v1.OAuthAccessToken",
    "project.v1.Project",
    "project.v1.ProjectRequest",
    "project.v1.ProjectSpec",
    "project.v1.ProjectStatus",
    "quota.v1.AppliedClusterResourceQuota",
    "quota.v1.ClusterResourceQuota",
    "quota.v1.ClusterResourceQuotaSelector",
    "quota.v1.ClusterResourceQuotaSpec",
    "quota.v1.ClusterResourceQuotaStatus",
    "quota.v1.ResourceQuotaStatusByNamespace",
    "user.v1.Group",
    "user.v1.User",
)


def main() -> None:
    binary = go_types.Binary(Path(reference.binary("oc")))
    structs = {generate_tables.openapi_name(struct): struct for struct in binary.structs()}
    packages: dict[str, generate_tables.Json] = {}
    for kind in KINDS:
        package, _, name = f"{PACKAGE}.{kind}".rpartition(".")
        packages.setdefault(package, {})[name] = generate_tables.describe(
            structs[f"{package}.{name}"], {"properties": {}}
        )
    for package, types in packages.items():
        generate_tables.write(package, types)


if __name__ == "__main__":
    main()
