"""Reading and writing what people save: YAML, manifests, settings and kubeconfigs."""
