// A small operator: each Website gets a Deployment.
package main

import (
	"log"

	"github.com/go-logr/logr/funcr"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

func init() {
	ctrl.SetLogger(funcr.New(func(prefix, line string) { log.Println(prefix, line) }, funcr.Options{}))
}

func newManager(config *rest.Config, serving webhook.Options) (ctrl.Manager, error) {
	manager, err := ctrl.NewManager(config, ctrl.Options{
		Metrics:       server.Options{BindAddress: "0"},
		WebhookServer: webhook.NewServer(serving),
	})
	if err != nil {
		return nil, err
	}
	if err := ctrl.NewWebhookManagedBy(manager).For(&Website{}).WithDefaulter(imagePolicy{}).Complete(); err != nil {
		return nil, err
	}
	return manager, ctrl.NewControllerManagedBy(manager).For(&Website{}).Owns(&appsv1.Deployment{}).
		Complete(reconciler{manager.GetClient()})
}

func main() {
	manager, err := newManager(ctrl.GetConfigOrDie(), webhook.Options{})
	if err == nil {
		err = manager.Start(ctrl.SetupSignalHandler())
	}
	if err != nil {
		log.Fatal(err)
	}
}
