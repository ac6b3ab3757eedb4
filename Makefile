# A thin front for CMake. Each target first installs the Debian packages that it needs.
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_FLAGS ?=
MAKEFLAGS += --no-print-directory

configure = cmake -S . -B $(BUILD) --log-level=WARNING $(CMAKE_FLAGS)
compile = cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all web test-web demo deb test snapshots test-installs bench lint format clean

all:
	@scripts/install-packages build
	@$(configure)
	@$(compile)

demo: all
	$(BUILD)/ridge train --model llama-3.1-70b --accelerator h100 --gpus 8..1024 --tokens 1T

test:
	@scripts/install-packages build test
	@$(configure)
	@$(compile) --target all test-programs
	@ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure $(CTEST_FLAGS)

snapshots: all
	@scripts/install-packages test
	@RIDGE=$(BUILD)/ridge RIDGE_UPDATE_SNAPSHOTS=1 bash tests/snapshots/test_snapshots.sh

test-installs: all
	@scripts/install-packages test deb installs
	@tests/ship/check_installs $(BUILD)

deb: all
	@scripts/install-packages deb
	@cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

bench: all
	@scripts/install-packages bench
	@$(compile) --target bench-programs
	@RIDGE_BUILD=$(abspath $(BUILD)) bench/run

web: all
	@scripts/install-packages web
	@JOBS=$(JOBS) scripts/build-web $(BUILD)

test-web: web
	@scripts/install-packages web-test
	@npm --prefix web run lint
	@RIDGE_BUILD=$(abspath $(BUILD)) npm --prefix web test

lint:
	@scripts/install-packages build test lint
	@$(configure)
	@scripts/lint $(BUILD)

format:
	@scripts/install-packages lint
	clang-format -i $$(git ls-files '*.c' '*.h')

.PHONY: docs test-docs
docs: web
	@scripts/install-packages docs
	RIDGE_BUILD=$(abspath $(BUILD)) PYTHONDONTWRITEBYTECODE=1 \
		mkdocs build --strict --site-dir $(abspath $(BUILD))/site

test-docs: docs
	@tests/guide/check_hooks $(BUILD)

clean:
	rm -rf build build-*
