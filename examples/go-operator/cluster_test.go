//go:build fakecp

// These tests need a whole cluster and its controls:
//
//	KUBEBUILDER_ASSETS=$(fakecp envtest --preset kubernetes) go test -tags fakecp ./...
package main

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// control calls one of fakecp's controls, with a JSON body.
func control(t *testing.T, method, route, body string) []byte {
	t.Helper()
	request := kubernetes.NewForConfigOrDie(environment.Config).RESTClient().Verb(method)
	answer, err := request.AbsPath("/fakecp/v1", route).Body([]byte(body)).DoRaw(t.Context())
	if err != nil {
		t.Fatalf("%s %s: %v: %s", method, route, err, answer)
	}
	return answer
}

func TestThePodsRunAndGoWithTheirWebsite(t *testing.T) {
	g, site := NewWithT(t), newWebsite(t, WebsiteSpec{Replicas: 2})
	g.Expect(admin.Create(t.Context(), site)).To(Succeed())
	g.Eventually(latest(t, site, site)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(2)))

	g.Expect(admin.Delete(t.Context(), site)).To(Succeed())
	g.Eventually(func() ([]corev1.Pod, error) {
		var pods corev1.PodList
		err := admin.List(t.Context(), &pods, client.InNamespace(site.Namespace))
		return pods.Items, err
	}).Should(BeEmpty())
}

func TestTheOperatorOutlastsAFailingServer(t *testing.T) {
	g, site := NewWithT(t), newWebsite(t, WebsiteSpec{})
	control(t, "POST", "faults", `{"verb": "patch", "resource": "deployments", "user": "operator", "status": 500, "times": 3}`)
	defer control(t, "DELETE", "faults", "")

	g.Expect(admin.Create(t.Context(), site)).To(Succeed())
	g.Eventually(latest(t, site, site)).Should(HaveField("Status.ReadyReplicas", BeEquivalentTo(1)))
	g.Expect(control(t, "GET", "faults", "")).To(ContainSubstring(`"hits":3`))
}

func TestARolloutThatCannotStartTimesOut(t *testing.T) {
	g, site, deployment := NewWithT(t), newWebsite(t, WebsiteSpec{}), &appsv1.Deployment{}
	namespace := &corev1.Namespace{}
	g.Expect(admin.Get(t.Context(), client.ObjectKey{Name: site.Namespace}, namespace)).To(Succeed())
	namespace.Labels["pod-security.kubernetes.io/enforce"] = "restricted"
	g.Expect(admin.Update(t.Context(), namespace)).To(Succeed())
	g.Expect(admin.Create(t.Context(), site)).To(Succeed())
	g.Eventually(latest(t, site, deployment)).Should(HaveField("Name", site.Name))

	control(t, "POST", "clock/advance", `{"seconds": 660}`)
	g.Expect(latest(t, site, deployment)()).To(
		HaveField("Status.Conditions", ContainElement(HaveField("Reason", "ProgressDeadlineExceeded"))))
}
