#!/usr/bin/env bash
#SBATCH --job-name=kerr-render
#SBATCH --output=kerr-render-%A-%a.log
#SBATCH --requeue
#
# Renders a film on a Slurm cluster. The tasks of the array share the frames out evenly:
#
#     sbatch --array=1-40 --cpus-per-task=8 examples/slurm-frames.sh film.toml 'frames/shot.####.exr'
#
# Any further arguments go to kerr-render, which must be on the PATH. The first array is noted in a
# hidden file beside the frames, so a task always has the same frames: --array=4,8 does those two again.
# Remove that file to share the frames out anew. Of PNG, JPEG and EXR frames, a task renders only those
# that are missing or stale.
set -euo pipefail

declare -r scene=${1:?name a scene} output=${2:?name the frames, such as frames/shot.####.exr}
shift 2
declare folder name
folder=$(dirname -- "$output") name=$(basename -- "$output")
declare -r note=$folder/.$name.tasks
declare -i first=$SLURM_ARRAY_TASK_MIN step=${SLURM_ARRAY_TASK_STEP:-1} count=$SLURM_ARRAY_TASK_COUNT

fail() {
    echo "error: $1" >&2
    exit 2
}

if [[ ! -e $note ]]; then
    declare -ri last=$((first + step * (count - 1)))
    ((last == ${SLURM_ARRAY_TASK_MAX:-last} && SLURM_ARRAY_TASK_ID <= last)) ||
        fail "there is no $note, so this is the film's first array, which must be a range such as 1-40"
    mkdir -p -- "$folder"
    # Tasks start together, so the file is written under another name and renamed: none can read half of it.
    echo "$first $step $count" >"$note.$SLURM_ARRAY_TASK_ID"
    mv -- "$note.$SLURM_ARRAY_TASK_ID" "$note"
fi
read -r first step count <"$note"

declare -ri offset=$((SLURM_ARRAY_TASK_ID - first))
declare -ri task=$((offset / step + 1))
((offset >= 0 && offset % step == 0 && task <= count)) ||
    fail "task $SLURM_ARRAY_TASK_ID was not in the film's first array; remove $note to share it out anew"
echo "task $task of the film's $count" >&2

declare -a options=(--output "$output" --frames "$task-:$count" --threads "${SLURM_CPUS_PER_TASK:-1}")
case ${name,,} in
*.png | *.jpg | *.jpeg | *.exr) options+=(--resume) ;;
esac
exec kerr-render "$scene" "${options[@]}" "$@"
