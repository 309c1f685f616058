package main

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	appsac "k8s.io/client-go/applyconfigurations/apps/v1"
	coreac "k8s.io/client-go/applyconfigurations/core/v1"
	metaac "k8s.io/client-go/applyconfigurations/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// reconciler keeps a Deployment for each Website, and reports how many of its pods are ready.
type reconciler struct{ client.Client }

func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	var site Website
	if err := r.Get(ctx, request.NamespacedName, &site); err != nil || site.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if err := r.Apply(ctx, deploymentFor(&site), client.FieldOwner("websites"), client.ForceOwnership); err != nil {
		return ctrl.Result{}, err
	}
	var deployment appsv1.Deployment
	if err := r.Get(ctx, request.NamespacedName, &deployment); err != nil {
		// The cache has yet to hear of a new one, and wakes us when it does.
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if site.Status.ReadyReplicas == deployment.Status.ReadyReplicas {
		return ctrl.Result{}, nil
	}
	site.Status.ReadyReplicas = deployment.Status.ReadyReplicas
	return ctrl.Result{}, r.Status().Update(ctx, &site)
}

func deploymentFor(site *Website) *appsac.DeploymentApplyConfiguration {
	labels := map[string]string{"website": site.Name}
	owner := metaac.OwnerReference().WithAPIVersion(groupVersion.String()).WithKind("Website").
		WithName(site.Name).WithUID(site.UID).WithController(true)
	pod := coreac.PodSpec().WithContainers(coreac.Container().WithName("web").WithImage(site.Spec.Image))
	return appsac.Deployment(site.Name, site.Namespace).WithOwnerReferences(owner).WithSpec(
		appsac.DeploymentSpec().
			WithReplicas(site.Spec.Replicas).
			WithSelector(metaac.LabelSelector().WithMatchLabels(labels)).
			WithTemplate(coreac.PodTemplateSpec().WithLabels(labels).WithSpec(pod)))
}
