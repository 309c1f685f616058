#!/bin/sh
# A smoke suite with kubectl alone. Run it as: fakecp run -- sh smoke.sh
set -eu
: "${KUBECONFIG:?run this under fakecp run}"

control() { echo "${2:-}" | kubectl create --raw "/fakecp/v1/$1" -f - >/dev/null; }
expect() { [ "$2" = "$3" ] || { echo "FAILED $1: expected '$2', found '$3'"; exit 1; }; echo "ok $1"; }
pods_on() { kubectl get pods --field-selector "spec.nodeName=$1" -o name | wc -l | tr -d ' '; }

kubectl create deployment web --image=web --replicas=6
kubectl rollout status deployment/web
expect "pods are spread" 2 "$(pods_on worker-0)"

kubectl drain worker-0
expect "a drain empties the node" 0 "$(pods_on worker-0)"

kubectl create cronjob backup --image=backup --schedule='@hourly'
control clock/advance '{"seconds": 7210}'
expect "backups succeed" "1 1" "$(kubectl get jobs -o 'jsonpath={.items[0:2].status.succeeded}')"

control faults '{"verb": "create", "resource": "configmaps", "status": 500, "times": 1}'
expect "a fault fails one write" failed "$(kubectl create configmap settings 2>/dev/null || echo failed)"

control reset
expect "a reset leaves nothing" "" "$(kubectl get deployments,cronjobs -o name)"
