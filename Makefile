PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEMO := output_dir=outputs/demo

.PHONY: install demo test lint benchmark reproduce-wang reproduce-song

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/fer train -m model=mlc,mlp,resnet_mini,fast_cnn data=synthetic trainer.max_epochs=6 $(DEMO)
	$(BIN)/fer evaluate $(DEMO)

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: install
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.overhead
	$(BIN)/python -m benchmarks.accuracy outputs/benchmark

# Each skips what has finished. ARGS takes overrides, as in ARGS="data_dir=/data --only mlc,svm".
reproduce-wang reproduce-song: reproduce-%: install
	$(BIN)/fer reproduce $* $(ARGS)
