#!/bin/sh
# Runs one cycle of a policy on a copy of a cluster, and shows which pods go and where their successors land.
set -eu

placement() {
    kubectl get pods --all-namespaces --no-headers \
        --output=custom-columns=:.metadata.namespace,:.metadata.name,:.spec.nodeName | tr -s ' ' | sort
}

before=$(mktemp)
trap 'rm "$before"' EXIT
placement > "$before"
fakecp descheduler --kubeconfig "$KUBECONFIG" --policy-config-file "$1"
fakecp settle
placement | diff "$before" - | sed -n 's/^</leaves /p; s/^>/arrives/p'
