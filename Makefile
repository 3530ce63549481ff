# Everyday tasks. CMake does the building; `set-up` installs what Debian 12 lacks for it.

BUILD ?= build
JOBS ?= $(shell nproc)

BUILD_PACKAGES = g++ cmake ninja-build ccache libfmt-dev libxxhash-dev zlib1g-dev libmd-dev \
                 libedit-dev libmimalloc-dev nlohmann-json3-dev libstb-dev libcmark-gfm-dev \
                 libcmark-gfm-extensions-dev
TEST_PACKAGES = python3 git libgtest-dev libgmock-dev pocl-opencl-icd ocl-icd-opencl-dev oclgrind \
                dpkg-dev file ffmpeg gnuplot-nox neovim qemu-user glslang-tools libvulkan-dev spirv-cross \
                emscripten node-typescript chromium
# clang-tidy reads the tests and the code for WebAssembly too, so it needs their headers.
LINT_PACKAGES = clang-format-19 clang-tidy-19 libgtest-dev libgmock-dev ocl-icd-opencl-dev emscripten

# Installs those of the packages $(1) that are missing. Other systems are left to their owners.
define install
	@if command -v apt-get >/dev/null; then \
	  missing=$$(for package in $(1); do \
	    dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || echo $$package; \
	  done); \
	  if [ -n "$$missing" ]; then \
	    sudo=$$([ "$$(id -u)" = 0 ] || echo sudo); \
	    $$sudo apt-get update -q && $$sudo env DEBIAN_FRONTEND=noninteractive \
	      apt-get install -q -y --no-install-recommends $$missing; \
	  fi; \
	fi
endef

.PHONY: all set-up demo embedding test test-torch \
        test-wheel test-deb test-portability test-gpu-benchmarks test-hip test-vulkan test-wasm \
        test-emscripten-4 test-sanitised benchmarks reference lint format clean

all: set-up
	@[ -f $(BUILD)/CMakeCache.txt ] || cmake -S . -B $(BUILD) -G Ninja
	cmake --build $(BUILD) -j $(JOBS)

set-up:
	$(call install,$(BUILD_PACKAGES))

demo: all
	$(BUILD)/raido multicore examples/spheres.fut -o $(BUILD)/spheres
	@echo 78i64 28i64 | $(BUILD)/spheres -b | tail -c +16

$(BUILD)/clients/installed: tests/clients/requirements.txt
	$(call install,python3-venv python3-dev)
	python3 -m venv $(BUILD)/clients
	$(BUILD)/clients/bin/pip install -q -r $<
	touch $@

# The compiler, the C++ library, the Python package and the tests' own programs.
embedding: set-up $(BUILD)/python/installed
	$(call install,$(TEST_PACKAGES))
	cmake -S . -B $(BUILD) -G Ninja -DRAIDO_TEST_EMBEDDING=ON \
	  -DPython_EXECUTABLE=$(abspath $(BUILD))/python/bin/python
	cmake --build $(BUILD) -j $(JOBS)

# Debian 12's lavapipe cuts long loops short, so without micromamba the Vulkan tests are skipped. The
# layer's manifest gets its library's whole path, which keeps the environment's other libraries apart.
$(BUILD)/vulkan/layers:
	@if command -v micromamba > /dev/null; then \
	  prefix=$(abspath $(BUILD))/vulkan && \
	  micromamba create -q -y -p $$prefix -c conda-forge 'mesa-lavapipe>=26' vulkan-validation-layers && \
	  mkdir $@ && sed "s|\"libVkLayer|\"$$prefix/lib/libVkLayer|" \
	    $$prefix/share/vulkan/explicit_layer.d/*validation.json > $@/validation.json; \
	fi

test: embedding $(BUILD)/clients/installed $(BUILD)/vulkan/layers
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure --no-tests=error

# Installs the last commit into fresh environments, from a wheel and from a git URL.
test-wheel: set-up
	$(call install,git python3-venv python3-dev)
	tests/python/wheel.sh

# Installs the Debian package under a fresh root, and runs examples with it.
test-deb: all
	$(call install,dpkg-dev file)
	tests/debian.sh $(BUILD)

# PyTorch is too large for `make test`. micromamba installs conda-forge's build for the CPU.
test-torch: embedding
	[ -x $(BUILD)/torch/bin/python ] || micromamba create -q -y -p $(abspath $(BUILD))/torch -c conda-forge \
	  python=$$($(BUILD)/python/bin/python -c 'import sysconfig; print(sysconfig.get_python_version())') \
	  pytorch-cpu numpy
	cd tests/python && PYTHONPATH=$(abspath $(BUILD))/package \
	  $(abspath $(BUILD))/torch/bin/python -B -m unittest frameworks/test_torch.py

test-portability: all
	$(call install,clang gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user)
	tests/portability.sh $(BUILD)/raido

# Needs the CUDA toolkit, but no GPU.
test-gpu-benchmarks: all
	tests/gpu_benchmarks.sh $(BUILD)

# `make test` runs only some of these programs on Vulkan.
test-vulkan: embedding $(BUILD)/vulkan/layers
	CFLAGS=-O0 tests/vulkan/on_lavapipe.sh $(BUILD) $(BUILD)/raido test --backend=vulkan tests/programs

# `make test` runs only some of these programs as WebAssembly.
test-wasm: all
	$(call install,emscripten)
	$(BUILD)/raido test --backend=wasm tests/programs
	$(BUILD)/raido test --backend=wasm-multicore tests/programs

# Emscripten 4 starts threads differently from Debian's release. micromamba installs it, with its Node.
test-emscripten-4: embedding $(BUILD)/clients/installed
	[ -d $(BUILD)/emscripten ] || micromamba create -q -y -p $(abspath $(BUILD))/emscripten \
	  -c conda-forge emscripten=4
	PATH=$(abspath $(BUILD))/emscripten/bin:$$PATH \
	  ctest --test-dir $(BUILD) -R 'wasm|webassembly' --output-on-failure --no-tests=error

# Needs no GPU. micromamba installs conda-forge's build of AMD's compiler.
test-hip: all
	[ -d $(BUILD)/rocm ] || micromamba create -q -y -p $(abspath $(BUILD))/rocm -c conda-forge \
	  hip-runtime-amd rocm-device-libs
	PYTHONPATH=benchmarks python3 -B tests/hip_kernels.py $(BUILD)/raido $(BUILD)/rocm/lib/libhiprtc.so

# The compiler itself under ASan and UBSan. It leaves its memory to the system. The hard cases are
# left out, since ASan cannot follow a throw from the depth of the nesting limit.
test-sanitised: set-up
	$(call install,$(TEST_PACKAGES))
	cmake -S . -B $(BUILD)-sanitised -G Ninja -DRAIDO_SANITISE=ON
	cmake --build $(BUILD)-sanitised -j $(JOBS) --target raido
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 ctest --test-dir $(BUILD)-sanitised \
	  --output-on-failure \
	  -R 'diagnostics|structure|interpreter|commands/(compiling|explaining|inspecting|messages|packages|testing)'

# FUTHARK names another compiler to compare with.
benchmarks: all
	$(call install,python3-venv)
	python3 -m venv $(BUILD)/baselines
	$(BUILD)/baselines/bin/pip install -q -r benchmarks/requirements.txt
	$(BUILD)/baselines/bin/python -B benchmarks/run.py --raido $(BUILD)/raido --chart docs/speed.svg \
	  $(if $(FUTHARK),--futhark $(FUTHARK))
	$(BUILD)/baselines/bin/python -B benchmarks/run_applications.py --raido $(BUILD)/raido \
	  $(if $(FUTHARK),--futhark $(FUTHARK))

# The pages about the prelude and the standard library, from their doc comments.
reference: all
	rm -rf docs/reference
	$(BUILD)/raido doc --library -o docs/reference

$(BUILD)/python/installed: tests/python/requirements.txt
	$(call install,python3-venv python3-dev)
	python3 -m venv $(BUILD)/python
	$(BUILD)/python/bin/pip install -q -r $<
	touch $@

lint: set-up $(BUILD)/python/installed
	$(call install,$(LINT_PACKAGES))
	clang-format-19 --dry-run --Werror $$(git ls-files '*.cpp' '*.c' '*.h' '*.hpp')
	$(BUILD)/python/bin/ruff format --check -q $$(git ls-files '*.py' '*.pyi')
	$(BUILD)/python/bin/ruff check -q $$(git ls-files '*.py' '*.pyi')
	$(BUILD)/python/bin/mypy python/raido benchmarks examples/browser $$(git ls-files 'tests/*.py' ':!tests/python' ':!tests/editor')
	.ci/tidy-runtime
	git ls-files '*.cpp' \
	  | xargs dirname | sort -u | xargs -P $(JOBS) -n 1 .ci/tidy

format: $(BUILD)/python/installed
	$(call install,$(LINT_PACKAGES))
	clang-format-19 -i $$(git ls-files '*.cpp' '*.c' '*.h' '*.hpp')
	$(BUILD)/python/bin/ruff format -q $$(git ls-files '*.py' '*.pyi')

clean:
	rm -rf $(BUILD)
