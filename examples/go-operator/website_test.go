//go:build !fakecp

package main

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestAWebsiteGetsADeploymentThatFollowsIt(t *testing.T) {
	g, site, deployment := NewWithT(t), newWebsite(t, WebsiteSpec{}), &appsv1.Deployment{}
	g.Expect(admin.Create(t.Context(), site)).To(Succeed())
	g.Eventually(latest(t, site, deployment)).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(1))))
	g.Expect(deployment.Spec.Template.Spec.Containers[0].Image).To(Equal(defaultImage))
	g.Expect(metav1.IsControlledBy(deployment, site)).To(BeTrue())

	site.Spec.Replicas = 3
	g.Expect(admin.Update(t.Context(), site)).To(Succeed())
	g.Eventually(latest(t, site, deployment)).Should(HaveField("Spec.Replicas", HaveValue(BeEquivalentTo(3))))
}

func TestTheStatusCountsReadyPods(t *testing.T) {
	g, site, deployment := NewWithT(t), newWebsite(t, WebsiteSpec{Replicas: 2}), &appsv1.Deployment{}
	g.Expect(admin.Create(t.Context(), site)).To(Succeed())
	g.Eventually(latest(t, site, deployment)).Should(HaveField("Name", site.Name))

	// The bare API server runs no pods, so the test plays the Deployment's controller.
	deployment.Status = appsv1.DeploymentStatus{Replicas: 2, ReadyReplicas: 2}
	g.Expect(admin.Status().Update(t.Context(), deployment)).To(Succeed())
	g.Eventually(latest(t, site, site)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(2)))
}

func TestTheWebhookRefusesLatest(t *testing.T) {
	err := admin.Create(t.Context(), newWebsite(t, WebsiteSpec{Image: "nginx:latest"}))
	NewWithT(t).Expect(err).To(MatchError(
		`admission webhook "image.example.com" denied the request: name a version of the image, not latest`))
}

func TestTheSchemaLimitsReplicas(t *testing.T) {
	g, err := NewWithT(t), admin.Create(t.Context(), newWebsite(t, WebsiteSpec{Replicas: 11}))
	g.Expect(err).To(MatchError(apierrors.IsInvalid, "IsInvalid"))
	g.Expect(err).To(MatchError(ContainSubstring("spec.replicas in body should be less than or equal to 10")))
}
