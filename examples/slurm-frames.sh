#!/usr/bin/env bash
#SBATCH --job-name=kerr-render
#SBATCH --output=kerr-render-%A-%a.log
#SBATCH --requeue
#
# Renders a film on a Slurm cluster. The tasks of the array share the frames out evenly:
#
#     sbatch --array=1-40 --cpus-per-task=8 examples/slurm-frames.sh film.toml 'frames/shot.####.exr'
#
# Any further arguments go to kerr-render, which must be on the PATH. A task that is cut off, or a
# whole job that is submitted again, renders only the frames that are missing or stale.
set -euo pipefail

declare -r scene=${1:?name a scene} output=${2:?name the frames, such as frames/shot.####.exr}
shift 2

declare -ri task=$(((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN) / SLURM_ARRAY_TASK_STEP + 1))
exec kerr-render "$scene" --output "$output" --frames "$task-:$SLURM_ARRAY_TASK_COUNT" --resume \
    --threads "${SLURM_CPUS_PER_TASK:-1}" "$@"
