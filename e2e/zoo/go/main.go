// An operator on controller-runtime, with the bug that its argument names or with none.
// Each Widget gets as many ConfigMaps as it has workers.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
)

type reconciler struct {
	client.Client
	bug string
}

func newWidget() *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.com/v1", "kind": "Widget"}}
}

func (r reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	widget := newWidget()
	if err := r.Get(ctx, request.NamespacedName, widget); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	observed, _, _ := unstructured.NestedInt64(widget.Object, "status", "observedGeneration")
	isNew := observed != widget.GetGeneration()
	if r.bug == "reports-before-it-works" {
		if !isNew {
			return ctrl.Result{}, nil
		}
		if err := r.report(ctx, widget); err != nil {
			return ctrl.Result{}, err
		}
	}
	if err := r.build(ctx, widget); err != nil || !isNew {
		return ctrl.Result{}, err
	}
	err := r.report(ctx, widget)
	if r.bug == "ignores-conflicts" && apierrors.IsConflict(err) {
		err = nil
	}
	return ctrl.Result{}, err
}

func (r reconciler) report(ctx context.Context, widget *unstructured.Unstructured) error {
	widget.Object["status"] = map[string]any{"observedGeneration": widget.GetGeneration()}
	return r.Status().Update(ctx, widget)
}

func (r reconciler) build(ctx context.Context, widget *unstructured.Unstructured) error {
	text, _, _ := unstructured.NestedString(widget.Object, "spec", "text")
	wanted, _, _ := unstructured.NestedInt64(widget.Object, "spec", "workers")
	labels := map[string]string{"widget": widget.GetName()}
	var cached corev1.ConfigMapList
	if err := r.List(ctx, &cached, client.InNamespace(widget.GetNamespace()), client.MatchingLabels(labels)); err != nil {
		return err
	}
	for index := range int(wanted) {
		name := fmt.Sprintf("%s-%d", widget.GetName(), index)
		worker := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: widget.GetNamespace(), Labels: labels}}
		fill := func() error {
			worker.Data = map[string]string{"text": text}
			return ctrl.SetControllerReference(widget, worker, r.Scheme())
		}
		if r.bug == "counts-in-its-cache" {
			if index >= len(cached.Items) {
				worker.Name, worker.GenerateName = "", widget.GetName()+"-"
				if err := fill(); err != nil {
					return err
				}
				if err := r.Create(ctx, worker); err != nil {
					return err
				}
				continue
			}
			worker.Name = cached.Items[index].Name
		}
		if _, err := controllerutil.CreateOrUpdate(ctx, r, worker, fill); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	ctrl.SetLogger(klog.Background())
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Metrics: metrics.Options{BindAddress: "0"},
		Client:  client.Options{Cache: &client.CacheOptions{Unstructured: true}},

		LeaderElection:          slices.Contains(os.Args, "--leader-elect"),
		LeaderElectionID:        "widgets",
		LeaderElectionNamespace: "default",
	})
	if err != nil {
		log.Fatal(err)
	}
	widgets := ctrl.NewControllerManagedBy(manager).For(newWidget()).Owns(&corev1.ConfigMap{})
	if os.Args[1] == "ignores-conflicts" {
		// Without this filter, the event of the conflicting write would make up for it.
		widgets = widgets.WithEventFilter(predicate.GenerationChangedPredicate{})
	}
	if err := widgets.Complete(reconciler{manager.GetClient(), os.Args[1]}); err != nil {
		log.Fatal(err)
	}
	if err := manager.Start(ctrl.SetupSignalHandler()); err != nil {
		log.Fatal(err)
	}
}
