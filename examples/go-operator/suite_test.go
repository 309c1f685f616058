package main

import (
	"context"
	"log"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/yaml"
)

// An ordinary envtest suite: nothing here knows which server it gets.
var (
	environment = &envtest.Environment{
		CRDDirectoryPaths:     []string{"config/crd.yaml"},
		WebhookInstallOptions: envtest.WebhookInstallOptions{Paths: []string{"config/webhook.yaml"}},
	}
	admin client.Client
)

func TestMain(m *testing.M) {
	SetDefaultEventuallyTimeout(time.Minute)
	defer func() { check(environment.Stop()) }()
	admin = must(client.New(must(environment.Start()), client.Options{}))

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	startOperator(ctx)
	m.Run()
}

// startOperator runs it with the rights of config/role.yaml, so that a missing one fails the tests.
func startOperator(ctx context.Context) {
	var role rbacv1.ClusterRole
	check(yaml.UnmarshalStrict(must(os.ReadFile("config/role.yaml")), &role))
	check(admin.Create(ctx, &role))
	check(admin.Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: role.Name},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name},
		Subjects:   []rbacv1.Subject{{Kind: "User", Name: "operator"}},
	}))
	user := must(environment.AddUser(envtest.User{Name: "operator"}, nil))

	local := environment.WebhookInstallOptions
	manager := must(newManager(user.Config(), webhook.Options{
		Host: local.LocalServingHost, Port: local.LocalServingPort, CertDir: local.LocalServingCertDir,
	}))
	go func() {
		if err := manager.Start(ctx); err != nil {
			log.Println("the operator stopped:", err)
		}
	}()
	// The webhook is in place once the server knows of it and it answers.
	check(wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		probe := &Website{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "probe"}}
		return admin.Create(ctx, probe, client.DryRunAll) == nil && probe.Spec.Image != "", nil
	}))
}

// newWebsite is in a namespace of its own, and not yet created.
func newWebsite(t *testing.T, spec WebsiteSpec) *Website {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	NewWithT(t).Expect(admin.Create(t.Context(), namespace)).To(Succeed())
	return &Website{ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "shop"}, Spec: spec}
}

// latest is for Eventually: it reads the site's namesake into the object.
func latest(t *testing.T, site *Website, into client.Object) func() (client.Object, error) {
	return func() (client.Object, error) {
		return into, admin.Get(t.Context(), client.ObjectKeyFromObject(site), into)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
