#!/usr/bin/env bash
# usage: [PROCESSES=N] launch/several_gpus.sh RECIPE [options of `rondo train`]
# One run on all GPUs of this machine, or on the first N. With `--device cpu`, on N processes without a GPU.
set -euo pipefail

# With no GPU, one process starts, and says how to get one.
processes=${PROCESSES:-$(python -c 'import torch; print(max(1, torch.cuda.device_count()))')}
export GLOO_SOCKET_IFNAME=${GLOO_SOCKET_IFNAME:-lo} NCCL_SOCKET_IFNAME=${NCCL_SOCKET_IFNAME:-lo}
# After Ctrl-C torchrun would allow 30 s, which an export can outlast.
export TORCH_ELASTIC_SHUTDOWN_TIMEOUT=${TORCH_ELASTIC_SHUTDOWN_TIMEOUT:-300}

exec torchrun --standalone --local-addr 127.0.0.1 --nproc-per-node "$processes" \
    --no-python rondo train --device cuda "$@"
