// Times envtest's Environment.Start with each folder of binaries, in turns. It borrows the example's modules:
//
//	go -C examples/go-operator run ../../bench/envtest_start.go $PWD/.tools/bin $(fakecp envtest)
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

const rounds = 5

func main() {
	ctrllog.SetLogger(logr.Discard())
	folders := os.Args[1:]
	waits, costs := make([][]time.Duration, len(folders)), make([][]time.Duration, len(folders))
	for range rounds {
		for i, folder := range folders {
			wait, cost := startAndStop(folder)
			waits[i], costs[i] = append(waits[i], wait), append(costs[i], cost)
		}
	}
	for i, folder := range folders {
		fmt.Printf("%s\n  Start: %s\n  CPU of both programs, until they stop: %s\n", folder, spread(waits[i]), spread(costs[i]))
	}
}

func startAndStop(folder string) (wait, cost time.Duration) {
	check(os.Setenv("KUBEBUILDER_ASSETS", folder))
	environment := &envtest.Environment{ControlPlaneStartTimeout: 2 * time.Minute}
	began, spent := time.Now(), childrensCPU()
	_, err := environment.Start()
	wait = time.Since(began)
	check(environment.Stop())
	check(err)
	return wait, childrensCPU() - spent
}

func childrensCPU() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func spread(times []time.Duration) string {
	slices.Sort(times)
	return fmt.Sprintf("median %.2f s, from %.2f to %.2f", times[rounds/2].Seconds(), times[0].Seconds(), times[rounds-1].Seconds())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
