#!/usr/bin/env bash
# usage: sbatch [--nodes N] [--gpus-per-node G] [--time T] launch/slurm.sbatch RECIPE [options of `rondo train`]
# Submit it with Rondo's environment active, from a folder that all nodes share. Near its time limit the job queues
# itself again, and each time that it starts it goes on from the last checkpoint.
#SBATCH --job-name=rondo
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --time=4:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@180
#SBATCH --open-mode=append
set -euo pipefail

for argument; do
    if [[ $argument == --minutes || $argument == --minutes=* ]]; then
        echo "slurm.sbatch: --minutes would count anew each time the job starts; use --set training.samples=N" >&2
        exit 2
    fi
done

hosts=$(scontrol show hostnames "$SLURM_JOB_NODELIST")
# Requeueing sends SIGTERM to every process of the job, on which the ranks save and stop. This shell waits for them.
trap 'scontrol requeue "$SLURM_JOB_ID"' USR1
trap : TERM

srun --kill-on-bad-exit --cpus-per-task "$SLURM_CPUS_PER_TASK" \
    bash -c 'exec torchrun --node-rank "$SLURM_NODEID" "$@"' torchrun \
    --nnodes "$SLURM_JOB_NUM_NODES" --nproc-per-node "${PROCESSES:-${SLURM_GPUS_ON_NODE:-1}}" \
    --master-addr "${hosts%%$'\n'*}" --master-port $((20000 + SLURM_JOB_ID % 10000)) \
    --no-python rondo train --device cuda --out "runs/slurm-$SLURM_JOB_ID" --resume "$@" &
step=$!

# A signal ends `wait` early.
while kill -0 "$step" 2> /dev/null; do wait "$step" || true; done
wait "$step"
