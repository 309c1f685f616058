//go:build kubeconfig

// Plain client-go, speaking protobuf, against the server that KUBECONFIG names.
package clientgo

import (
	"context"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	coreac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

func connect(t *testing.T) (*WithT, *kubernetes.Clientset, string) {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(time.Minute)
	g.Expect(os.Getenv("KUBECONFIG")).To(BeARegularFile())
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	g.Expect(err).NotTo(HaveOccurred())
	config.ContentType, config.QPS = runtime.ContentTypeProtobuf, -1
	clients := kubernetes.NewForConfigOrDie(config)
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "client-go-"}}
	namespace, err = clients.CoreV1().Namespaces().Create(t.Context(), namespace, metav1.CreateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	return g, clients, namespace.Name
}

func TestAnInformerHearsOfObjectsThatEnterChangeAndLeaveItsSelector(t *testing.T) {
	g, clients, namespace := connect(t)
	maps := clients.CoreV1().ConfigMaps(namespace)
	write := func(name, colour, size string) {
		wanted := coreac.ConfigMap(name, namespace).WithLabels(map[string]string{"colour": colour}).
			WithData(map[string]string{"size": size})
		g.Expect(maps.Apply(t.Context(), wanted, metav1.ApplyOptions{FieldManager: "test"})).Error().To(Succeed())
	}
	write("early", "red", "1")

	heard := make(chan string, 10)
	hear := func(what string, object any) {
		heard <- what + " " + object.(*corev1.ConfigMap).Name + " " + object.(*corev1.ConfigMap).Data["size"]
	}
	factory := informers.NewSharedInformerFactoryWithOptions(clients, 0, informers.WithNamespace(namespace),
		informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.LabelSelector = "colour=red" }))
	g.Expect(factory.Core().V1().ConfigMaps().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { hear("added", object) },
		UpdateFunc: func(_, object any) { hear("changed", object) },
		DeleteFunc: func(object any) { hear("gone", object) },
	})).Error().To(Succeed())
	ctx, stop := context.WithCancel(t.Context())
	defer factory.Shutdown()
	defer stop()
	factory.Start(ctx.Done())
	next := func(want string) {
		t.Helper()
		var got string
		g.Eventually(heard).Should(Receive(&got))
		g.Expect(got).To(Equal(want))
	}

	next("added early 1")
	write("late", "blue", "2")
	write("late", "red", "3")
	next("added late 3")
	write("late", "red", "4")
	next("changed late 4")
	write("late", "blue", "5")
	next("gone late 4")
	g.Expect(maps.Delete(ctx, "early", metav1.DeleteOptions{})).To(Succeed())
	next("gone early 1")
}

func TestManagersShareAnObjectByServerSideApply(t *testing.T) {
	g, clients, namespace := connect(t)
	apply := func(manager string, force bool, data map[string]string) (*corev1.ConfigMap, error) {
		wanted := coreac.ConfigMap("shared", namespace).WithData(data)
		options := metav1.ApplyOptions{FieldManager: manager, Force: force}
		return clients.CoreV1().ConfigMaps(namespace).Apply(t.Context(), wanted, options)
	}
	g.Expect(apply("first", false, map[string]string{"a": "1", "b": "1"})).Error().To(Succeed())

	_, err := apply("second", false, map[string]string{"b": "2"})
	g.Expect(err).To(MatchError(apierrors.IsConflict, "IsConflict"))
	g.Expect(err).To(MatchError(`Apply failed with 1 conflict: conflict with "first": .data.b`))

	shared, err := apply("second", true, map[string]string{"b": "2"})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(coreac.ExtractConfigMap(shared, "first")).To(HaveField("Data", Equal(map[string]string{"a": "1"})))
	g.Expect(apply("first", false, nil)).To(HaveField("Data", Equal(map[string]string{"b": "2"})))
}
