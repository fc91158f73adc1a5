#!/usr/bin/env bash
# usage: launch/one_gpu.sh RECIPE [options of `rondo train`]
# Unlike a plain `rondo train`, it stops if there is no GPU.
set -euo pipefail
exec rondo train --device cuda "$@"
