# Paths are variables: make train TRAIN=corpus/ OUT=results/
TRAIN  ?= examples/train
TEST   ?= examples/test
TRUTH  ?= $(TEST)
OUT    ?= out
CONFIG ?= $(OUT)/config.toml
MODEL  ?= $(OUT)/model.microtc
RUN    ?= $(OUT)/run
IMAGE  ?= microtc
ENGINE ?= docker
PYTHON ?= python3
VENV   ?= .venv
BIN    := $(VENV)/bin

# The default CONFIG is used once a search has written it. One that is named must exist.
USE_CONFIG = $(if $(or $(filter-out file,$(origin CONFIG)),$(shell test -f "$(CONFIG)" && echo yes)),-c "$(CONFIG)")
NEED_PAN   = @test -d "$(PAN)" || { echo "Name the PAN 2017 training corpus: make $@ PAN=folder" >&2; exit 2; }
NEED_CORPORA = @test -d "$(CORPORA)" || { echo "Name the folder of corpora: make $@ CORPORA=folder" >&2; exit 2; }

.PHONY: help demo search train predict evaluate docs lint test sanitize check-windows image image-check bench split suite bench-honesty bench-genres bench-recalibration bench-groups bench-population bench-self-trained bench-texts bench-search bench-memory bench-table bench-million reproduce
.NOTPARALLEL:

help: ## List these targets. ARGS="..." passes options on to the command
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  %-19s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

$(VENV)/.base: pyproject.toml $(wildcard microtc_cli/kernel/*.h microtc_cli/kernel/*.cpp)
	$(PYTHON) -m venv "$(VENV)"
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.test: $(VENV)/.base
	$(BIN)/pip install --quiet --editable ".[test,cluster,encoder,excel,parquet,report]"
	@touch $@

$(VENV)/.bench: $(VENV)/.base
	$(BIN)/pip install --quiet --editable ".[bench]"
	@touch $@

demo: ## Search, train, predict and evaluate on the invented corpus and table in examples/
	@$(MAKE) --no-print-directory search OUT=out/demo ARGS="--max-trials 20 --fraction 0.85"
	@$(MAKE) --no-print-directory train predict evaluate OUT=out/demo
	$(BIN)/microtc train -i examples/posts.csv -o out/demo/table.microtc --trait gender --trait variety
	$(BIN)/microtc predict -i examples/new-posts.csv -o out/demo/labels.csv -m out/demo/table.microtc
	$(BIN)/microtc evaluate -i out/demo/labels.csv -t examples/new-posts.csv

search: $(VENV)/.base ## Search TRAIN, and write CONFIG
	$(BIN)/microtc search -i "$(TRAIN)" -o "$(CONFIG)" $(ARGS)

train: $(VENV)/.base ## Train on TRAIN with CONFIG, and write MODEL
	$(BIN)/microtc train -i "$(TRAIN)" -o "$(MODEL)" $(USE_CONFIG) $(ARGS)

predict: $(VENV)/.base ## Profile TEST with MODEL, and write RUN
	$(BIN)/microtc predict -i "$(TEST)" -o "$(RUN)" -m "$(MODEL)" $(ARGS)

evaluate: $(VENV)/.base ## Score RUN against TRUTH
	$(BIN)/microtc evaluate -i "$(RUN)" -t "$(TRUTH)" $(ARGS)

docs: $(VENV)/.base ## Write docs/commands.md from the commands' --help
	$(BIN)/python docs/generate_commands.py

lint: $(VENV)/.test ## Check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint ## Lint, then run the tests. CORPORA=folder adds the accuracy tests on real data
	MICROTC_CORPORA="$(CORPORA)" $(BIN)/pytest --numprocesses auto --maxprocesses 4 $(ARGS)

sanitize: $(VENV)/.test ## Run the kernel's tests, and minutes of generated input, under ASan and UBSan
	PYTHON="$(abspath $(BIN))/python" tests/sanitize.sh $(ARGS)

check-windows: $(VENV)/.test ## Cross-compile the kernel, and run the demo and the tests under Wine
	PYTHON="$(abspath $(BIN))/python" tests/check-windows.sh $(ARGS)

image: ## Build the TIRA image IMAGE with MODEL inside, using ENGINE
	@test -f "$(MODEL)" || { echo "There is no model $(MODEL): make image MODEL=file" >&2; exit 2; }
	context=$$(mktemp -d) && trap 'rm -rf "$$context"' EXIT && \
	cp -R Dockerfile .dockerignore pyproject.toml README.md microtc_cli "$$context" && \
	cp "$(MODEL)" "$$context/model.microtc" && \
	$(ENGINE) build --platform linux/amd64 $(BUILD_ARGS) -t "$(IMAGE)" "$$context"

image-check: $(VENV)/.base ## Build the image with buildah, and compare its answers on TEST with those from outside
	MICROTC="$(BIN)/microtc" tests/check-image.sh "$(MODEL)" "$(TEST)"

bench: $(VENV)/.bench ## Time train and predict beside the peers, on PAN
	$(NEED_PAN)
	$(BIN)/python benchmarks/speed.py "$(PAN)" $(ARGS)

split: $(VENV)/.base ## Link PAN's authors into CORPORA/pan17-70 and CORPORA/pan17-30
	$(NEED_PAN)
	$(NEED_CORPORA)
	$(BIN)/python benchmarks/harness.py "$(PAN)" "$(CORPORA)"

suite: $(VENV)/.base ## Judge the default, or ARGS="--config ...", beside the plain SVM on the corpora in CORPORA
	$(NEED_CORPORA)
	$(BIN)/python benchmarks/suite.py "$(CORPORA)" $(ARGS)

bench-honesty: $(VENV)/.base ## Check probabilities, estimates, shares and warnings on CORPORA
	$(NEED_CORPORA)
	$(BIN)/python benchmarks/honesty.py "$(CORPORA)" $(ARGS)

bench-genres: $(VENV)/.base ## Measure noticing another genre, and adapting to it, on CORPORA
	$(NEED_CORPORA)
	$(BIN)/python benchmarks/genres.py "$(CORPORA)" $(ARGS)

bench-recalibration: $(VENV)/.base ## Measure what a labelled sample gains in another genre, on CORPORA
	$(NEED_CORPORA)
	$(BIN)/python benchmarks/recalibration.py "$(CORPORA)" $(ARGS)

bench-groups: $(VENV)/.base ## Check intervals under --group, and models of very few authors, on CORPORA
	$(NEED_CORPORA)
	$(BIN)/python benchmarks/groups.py "$(CORPORA)" $(ARGS)

bench-population: $(VENV)/.bench ## Check the intervals of `shares` beside ppi-python, on CORPORA
	$(NEED_CORPORA)
	$(BIN)/python benchmarks/population.py "$(CORPORA)" $(ARGS)

bench-self-trained: $(VENV)/.base ## Check the intervals of `shares` without a model, on CORPORA
	$(NEED_CORPORA)
	$(BIN)/python benchmarks/self_trained_shares.py "$(CORPORA)" $(ARGS)

bench-texts: $(VENV)/.bench ## Time short texts beside fastText, on CORPORA
	$(NEED_CORPORA)
	$(BIN)/python benchmarks/texts.py "$(CORPORA)" $(ARGS)

bench-search: $(VENV)/.bench ## Time search trials beside the original package, on PAN
	$(NEED_PAN)
	$(BIN)/python benchmarks/trials.py "$(PAN)" $(ARGS)

bench-memory: $(VENV)/.base ## Measure memory and scaling, on PAN
	$(NEED_PAN)
	$(BIN)/python benchmarks/memory.py "$(PAN)" $(ARGS)

bench-table: $(VENV)/.base ## Time a million posts through predict as CSV and as XML, on PAN
	$(NEED_PAN)
	$(BIN)/python benchmarks/table.py "$(PAN)" $(ARGS)

bench-million: $(VENV)/.base ## Time predict and evaluate on a million tweets beside fastText's command, on PAN
	$(NEED_PAN)
	$(BIN)/python benchmarks/million.py "$(PAN)" $(ARGS)

reproduce: $(VENV)/.base ## Follow the paper's protocol on PAN, keeping the work in OUT/reproduce
	$(NEED_PAN)
	$(BIN)/python benchmarks/reproduce.py "$(PAN)" "$(OUT)/reproduce" $(ARGS)
