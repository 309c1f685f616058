PYTHON ?= python3
VENV := .venv
export PATH := $(CURDIR)/$(VENV)/bin:$(CURDIR)/.tools/bin:$(PATH)

.PHONY: run test test-long lint vet tools bench conformance tables

run: $(VENV)/.installed
	$(VENV)/bin/fakecp up --kubeconfig fakecp.kubeconfig $(ARGS)

test: $(VENV)/.installed-dev
	$(VENV)/bin/pytest -n auto --dist loadfile -ra -m 'not long' $(ARGS)

# The stories on the real control plane, the JavaScript and Java clients, and the page at 1,000 pods.
test-long: $(VENV)/.installed-dev tools
	$(VENV)/bin/pytest -n auto --dist loadfile -ra -m long $(ARGS)

lint: $(VENV)/.installed-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

# Installs Go into .tools unless it is on the PATH. It also compiles what the Go tests need.
vet: tools
	go version || micromamba install --yes --quiet --prefix $(CURDIR)/.tools --channel conda-forge 'go-nocgo>=1.24'
	! gofmt -l bench e2e examples | grep .
	cd examples/go-operator && go vet ./... && go vet -tags fakecp,kubeconfig ./... && go vet ../../bench/envtest_start.go && go vet ../../bench/creates.go
	cd e2e/zoo/go && go vet .

# kubectl, helm, oc and the reference server. Needs micromamba.
tools: .tools/.installed

bench: $(VENV)/.installed-dev tools
	$(VENV)/bin/python -m bench $(ARGS)

# The recorded answers of each release, replayed against a fresh real server and then against fakecp.
conformance: REPLAY = sh -c 'python -m tools.conformance run --kubeconfig "$$KUBECONFIG" tests/conformance $(ARGS) "$$@"' replay
conformance: $(VENV)/.installed-dev tools
	set -e; for minor in $$($(VENV)/bin/python -c 'from fakecp.schema import releases; print(*releases.RELEASES)'); do \
		rm -rf build/reference; \
		$(VENV)/bin/python -m tools.reference build/reference --kubernetes-version $$minor -- $(REPLAY); \
		$(VENV)/bin/fakecp run --preset kubernetes --nodes 0 --controllers none --kubernetes-version $$minor \
			--disable-admission-plugins ServiceAccount -- $(REPLAY) --skip-faults; \
	done

tables: $(VENV)/.installed-dev tools
	$(VENV)/bin/python -m tools.generate_tables
	$(VENV)/bin/python -m tools.generate_openshift_table
	$(VENV)/bin/python -m tools.generate_crds
	$(VENV)/bin/python -m fakecp.storage.tables

$(VENV)/.installed: pyproject.toml constraints.txt
	test -d $(VENV) || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(VENV)/bin/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

.tools/.installed:
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools --channel conda-forge \
		kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd kubernetes-helm openshift-cli
	touch $@
