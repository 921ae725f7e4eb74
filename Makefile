PYTHON ?= python3
BIN := .venv/bin
READY := .venv/installed

.PHONY: run test browser benchmark lock

run: $(READY)
	exec $(BIN)/seesay serve $(ARGS)

test: $(READY) browser
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest $(ARGS)

# The tests use the system's Chromium, which root on Debian can install, or else Playwright's own.
browser: $(READY)
	@command -v chromium >/dev/null \
		|| { [ $$(id -u) = 0 ] && grep -qsx ID=debian /etc/os-release \
			&& apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium; } \
		|| $(BIN)/playwright install --with-deps chromium

benchmark: $(READY)
	$(BIN)/python -m benchmarks.speed $(ARGS)

# Needs uv. Run it after changing the dependencies in pyproject.toml.
lock:
	uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(READY): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Seesay needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --no-deps --requirement requirements.lock
	$(BIN)/pip install --no-deps --no-build-isolation --editable .
	touch $@
