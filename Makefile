# Needs only Python 3.11 or newer. Everything else goes into .venv.
# A Python that every pinned package has a wheel for is preferred: a newer one needs a C compiler.
HAS_WHEELS := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))
PYTHON ?= $(shell for p in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$p -c '$(HAS_WHEELS)' 2>/dev/null && echo $$p && exit; done; echo python3)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --use-pep517 --disable-pip-version-check

# Through the environment, so that the shell obeys nothing in an address, a file name or a topic.
override SEEDS := $(value SEEDS)
override TOPIC := $(value TOPIC)
override ARGS := $(value ARGS)
export SEEDS TOPIC ARGS
# Runs a command with ARGS after its first word. Quotation marks group words there, and nothing else is special.
WITH_ARGS := $(BIN)/python -c 'import os, shlex, sys; sys.tracebacklimit = 0; \
	os.execv(sys.argv[1], [*sys.argv[1:3], *shlex.split(os.environ["ARGS"]), *sys.argv[3:]])'

.PHONY: help demo run test test-fast specifications test-specification test-elasticsearch-client lint check-wheel plugin check-plugin requirements

help:
	@echo 'make demo              crawl, rank and search a sample blogosphere'
	@echo 'make run TOPIC=...     find blogs on a topic in public directories; on any, without TOPIC'
	@echo 'make run SEEDS=...     crawl and rank your blogs: addresses, or a file (ARGS="--depth 0")'
	@echo 'make test              run the tests (ARGS="-k seeds")'
	@echo 'make test-fast         run those that need no engine'
	@echo 'make lint              check style, types and import directions'

demo: .venv/installed
	@$(BIN)/blogspider demo

run:
	@[ -z "$$SEEDS" ] || [ -z "$$TOPIC" ] || { echo 'Give SEEDS or TOPIC, not both.' >&2; exit 2; }
	@$(MAKE) --silent .venv/installed
	@set -f; if [ -z "$$SEEDS" ]; then set -- discover $${TOPIC:+-- "$$TOPIC"}; \
	elif [ -e "$$SEEDS" ] || [ -e "$$HOME$${SEEDS#\~}" ]; then set -- run -- "$$SEEDS"; \
	else set -- run -- $$SEEDS; fi; \
	exec $(WITH_ARGS) $(BIN)/blogspider "$$@"

# A file's tests stay together, since they share its fixtures.
PYTEST := $(BIN)/python -m pytest --numprocesses auto --dist loadfile
# The accessibility checker. With no npm, its test is skipped.
AXE := $(if $(shell command -v npm),.venv/axe.min.js)

test: .venv/installed-dev $(AXE)
	$(PYTEST) $(ARGS)

test-fast: .venv/installed-dev
	$(PYTEST) -m 'not engine' $(ARGS)

# The same tests, with each request checked against Elastic's specification for 8 and 9. Needs npm.
SPECIFICATIONS := .venv/specifications
test-specification: .venv/installed-dev specifications $(AXE)
	BLOGSPIDER_TEST_SPECIFICATIONS=$(SPECIFICATIONS) $(PYTEST) $(ARGS)

specifications: $(SPECIFICATIONS)/8.19.1.json $(SPECIFICATIONS)/9.5.0.json

$(SPECIFICATIONS)/%.json: | .venv/bin/pip
	@mkdir -p $(@D)
	cd $(@D) && archive=$$(npm pack --silent @elastic/request-converter@$*) && \
	tar -xzOf "$$archive" package/dist/schema.json > draft && rm "$$archive" && mv draft $(@F)

.venv/axe.min.js: | .venv/bin/pip
	cd $(@D) && archive=$$(npm pack --silent axe-core@4.14.1) && \
	tar -xzOf "$$archive" package/axe.min.js > draft && rm "$$archive" && mv draft $(@F)

test-elasticsearch-client: .venv/installed-dev
	BLOGSPIDER_TEST_CLIENT=elasticsearch $(PYTEST) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

check-wheel: .venv/installed-dev
	.ci/check-wheel

# The local node's plugin. Needs Debian 12's ecj.
plugin: .venv/installed
	$(BIN)/python .ci/build-plugin

check-plugin: .venv/installed
	$(BIN)/python .ci/build-plugin --check

# Pin anew after a change to the dependencies in pyproject.toml. Needs uv.
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml
requirements:
	$(COMPILE) --output-file requirements.txt
	$(COMPILE) --extra dev --constraints requirements.txt --output-file requirements-dev.txt

.venv/bin/pip:
	@"$(PYTHON)" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || \
	{ echo 'blogspider needs Python 3.11 or newer. Install it, or name it: make PYTHON=/path/to/python3' >&2; exit 1; }
	@"$(PYTHON)" -m venv .venv || \
	{ echo 'Cannot create .venv. On Debian and Ubuntu, install the package python3-venv.' >&2; exit 1; }

.venv/installed: requirements.txt pyproject.toml | .venv/bin/pip
	@echo 'Installing the Python packages into .venv...' >&2
	@$(PIP) --requirement requirements.txt --editable . >&2
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	@echo 'Installing the test tools into .venv...' >&2
	@$(PIP) --requirement requirements-dev.txt >&2
	@touch $@
