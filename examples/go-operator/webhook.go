package main

import (
	"context"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

const defaultImage = "nginx:1.29"

// imagePolicy is a mutating webhook. It gives a Website the default image, and refuses one that can change under it.
type imagePolicy struct{}

func (imagePolicy) Default(_ context.Context, object runtime.Object) error {
	spec := &object.(*Website).Spec
	if spec.Image == "" {
		spec.Image = defaultImage
	}
	if strings.HasSuffix(spec.Image, ":latest") {
		return errors.New("name a version of the image, not latest")
	}
	return nil
}
