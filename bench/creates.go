// Creates the pod on standard input many times with client-go, and prints the milliseconds of each.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	config, err := clientcmd.BuildConfigFromFlags("", os.Args[1])
	check(err)
	count, err := strconv.Atoi(os.Args[2])
	check(err)
	config.QPS = -1
	pods := kubernetes.NewForConfigOrDie(config).CoreV1().Pods("default")
	var pod corev1.Pod
	check(json.NewDecoder(os.Stdin).Decode(&pod))

	var began time.Time
	for index := range count + 1 {
		pod.Name = fmt.Sprintf("go-%d", index)
		_, err = pods.Create(context.Background(), &pod, metav1.CreateOptions{})
		check(err)
		if index == 0 {
			began = time.Now()
		}
	}
	fmt.Println(time.Since(began).Seconds() * 1000 / float64(count))
}
