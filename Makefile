PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
WORKER := calibration/rondo_calibration/room/worker
ISAAC := sim/rondo_sim/backends/isaac/worker
# They find the build through these paths, because colcon's local_setup.sh fails under a path with a space.
ROS_PREFIX := $(CURDIR)/build/ros/install
ROS_PYTHON := AMENT_PREFIX_PATH="$(ROS_PREFIX)$${AMENT_PREFIX_PATH:+:$$AMENT_PREFIX_PATH}" \
	PYTHONPATH="$$(echo "$(ROS_PREFIX)"/lib/python3*/site-packages):$(CURDIR)/build/interfaces$${PYTHONPATH:+:$$PYTHONPATH}" \
	.venv-ros/bin/python
export ORT_DISABLE_TELEMETRY := 1
# Tests start many processes, and without bytecode each would spend 15 s on importing torch.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test-slow test-wheel test-examples
.PHONY: setup-isaac lock-isaac test-isaac
.PHONY: setup-peers lock-peers benchmark-speed benchmark-faults check-gpu
.PHONY: setup setup-ros setup-nerfstudio lock-nerfstudio demo rooms test test-browser test-ros test-nerfstudio lint

setup: .venv/.synced

# All that the ROS tests download or compile, so that they can then run with no network.
setup-ros: .venv-ros/.synced build/interfaces/.built

# The environment that `rondo room` would make on first use.
setup-nerfstudio: setup
	$(BIN)/python -m rondo_calibration.room.environment

lock-nerfstudio: | $(UV)
	$(UV) pip compile --quiet --universal --python .tools/bin/python --python-version 3.11 --no-header --no-annotate \
		--excludes $(WORKER)/unused.txt $(WORKER)/requirements.in --output-file $(WORKER)/requirements.txt

# Isaac Lab's environment, on a Python 3.12 that uv finds or downloads.
setup-isaac: setup
	$(BIN)/python -m rondo_sim.backends.isaac

lock-isaac: | $(UV)
	$(UV) pip compile --quiet --universal --python .tools/bin/python --python-version 3.12 --no-header --no-annotate \
		--excludes $(ISAAC)/unused.txt --overrides $(ISAAC)/rondo.txt $(ISAAC)/requirements.in \
		--output-file $(ISAAC)/requirements.txt

# The shipped rooms, from photos of the synthetic labs. `make room-office` remakes one.
rooms: room-basement room-hall room-office room-workshop

room-%: setup
	rm -rf build/rooms/$*
	$(BIN)/python -m rondo_calibration.labs $* build/rooms/$*/photos
	$(BIN)/rondo room fit build/rooms/$*/photos --out build/rooms/$*/fit
	$(BIN)/rondo room bake build/rooms/$*/fit -o assets/rondo_assets/rooms/$*.room \
		--description "$$($(BIN)/python -c 'from rondo_calibration.labs import LABS; print(LABS["$*"])')"
	$(BIN)/rondo room check build/rooms/$*/fit --room $* -o build/rooms/$*/check.png

demo: setup
	$(BIN)/rondo demo

test: setup
	$(BIN)/pytest -m "not slow" --numprocesses 2 --dist loadfile $(ARGS)

test-slow: setup
	$(BIN)/pytest -m slow --numprocesses 2 --dist loadfile $(ARGS)

# The report in headless Chromium, which must be on the PATH.
test-browser: setup
	$(BIN)/pytest tests/browser $(ARGS)

# Each of examples/, copied outside the checkout and used as a lab would use its own files.
test-examples: setup
	$(BIN)/pytest tests/examples --numprocesses 2 --dist loadfile $(ARGS)

test-ros: build/ros/.built build/interfaces/.built
	$(ROS_PYTHON) -m pytest tests/ros $(ARGS)

# Installs outside the checkout, at the locked versions, and runs the demo there. SOURCE may be a git URL instead.
test-wheel: | $(UV)
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(if $(SOURCE),,$(UV) build --quiet --python .tools/bin/python --out-dir "$$away";) \
	$(UV) export --quiet --frozen --no-dev --no-emit-project --no-hashes --python .tools/bin/python -o "$$away/locked.txt"; \
	$(UV) venv --quiet --python .tools/bin/python "$$away/venv"; \
	$(UV) pip install --quiet --python "$$away/venv" --constraints "$$away/locked.txt" \
		$(if $(SOURCE),"$(SOURCE)","$$away"/*.whl); \
	cd "$$away" && venv/bin/python -I "$(CURDIR)/tests/wheel/installed.py"

test-nerfstudio: setup-nerfstudio
	$(BIN)/pytest tests/nerfstudio $(ARGS)

test-isaac: setup-isaac
	$(BIN)/pytest tests/isaac --numprocesses 2 --dist loadfile $(ARGS)

# The peers of the speed benchmark, which CI never installs.
setup-peers: .venv-peers/.synced

lock-peers: | $(UV)
	$(UV) pip compile --quiet --universal --python .tools/bin/python --python-version 3.11 --no-header --no-annotate \
		benchmarks/speed/peers.in --output-file benchmarks/speed/peers.txt

benchmark-speed: setup setup-peers
	@$(BIN)/python -m benchmarks speed $(ARGS)

benchmark-faults: setup
	@$(BIN)/python -m benchmarks faults $(ARGS)

check-gpu: setup
	@$(BIN)/python -m benchmarks gpu $(ARGS)

# benchmark-ros-matches, benchmark-ros-latency and benchmark-ros-memory
benchmark-ros-%: build/ros/.built
	@$(ROS_PYTHON) -m benchmarks ros-$* $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv==0.13.15

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --python .tools/bin/python
	touch $@

# --inexact, because uv takes the .egg-info folders inside ROS's wheels for strays, and would delete the code.
.venv-ros/.synced: pyproject.toml uv.lock | $(UV)
	UV_PROJECT_ENVIRONMENT=.venv-ros $(UV) sync --locked --inexact --no-default-groups --group ros \
		--python .tools/bin/python
	touch $@

.venv-peers/.synced: benchmarks/speed/peers.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python .tools/bin/python .venv-peers
	$(UV) pip sync --quiet --python .venv-peers/bin/python $<
	touch $@

# Booster's and Unitree's message types, which need g++.
build/interfaces/.built: .venv-ros/.synced tests/ros/build_interfaces.py tests/deploy_ros/vendor_messages.py
	rm -rf build/interfaces
	.venv-ros/bin/python -m tests.ros.build_interfaces build/interfaces > /dev/null
	touch $@

build/ros/.built: .venv-ros/.synced $(shell find core deploy_ros -name __pycache__ -prune -o -type f -print)
	rm -rf build/ros
	.venv-ros/bin/python -m colcon --log-base build/ros/log build --paths core deploy_ros \
		--merge-install --build-base build/ros/build --install-base build/ros/install > /dev/null
	touch $@
