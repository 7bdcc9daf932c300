VERSION := $(strip $(shell cat .python-version))
PYTHON ?= python$(VERSION)
BIN := .venv/bin
INSTALLED := .venv/.installed-$(VERSION)
HAS_VERSION := -c "import sys; sys.exit('%d.%d' % sys.version_info[:2] != '$(VERSION)')" 2>/dev/null
DEMO := output_dir=outputs/demo

.PHONY: install demo test lint benchmark reproduce-wang reproduce-song

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	@$(BIN)/python $(HAS_VERSION) || $(PYTHON) $(HAS_VERSION) || { \
		echo "ferlab needs Python $(VERSION), and $(PYTHON) is missing or is another version." \
			"Get it from python.org, or with 'uv python install $(VERSION)' or 'pyenv install $(VERSION)'." \
			"If it has another name, run: make install PYTHON=/path/to/python" >&2; \
		exit 1; }
	@$(BIN)/python $(HAS_VERSION) || $(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/fer train -m model=mlc,mlp,resnet_mini,fast_cnn data=synthetic trainer.max_epochs=6 $(DEMO)
	$(BIN)/fer evaluate $(DEMO)

test: install
	$(BIN)/pytest --numprocesses=logical --maxprocesses=4 --dist=loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

benchmark: install
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.overhead
	$(BIN)/python -m benchmarks.accuracy outputs/benchmark

# Each skips what has finished. ARGS takes overrides, as in ARGS="data_dir=/data --only mlc,svm".
reproduce-wang reproduce-song: reproduce-%: install
	$(BIN)/fer reproduce $* $(ARGS)
