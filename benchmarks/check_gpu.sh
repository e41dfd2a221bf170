#!/bin/bash
# Builds, checks and times the CUDA kernels and the Triton kernel on a machine with a GPU. It needs
# no network, and ends within ten minutes: a step that runs out of time is stopped, and fails.
#
#   benchmarks/check_gpu.sh [build] [test] [sanitize] [time]      (all four by default)
#
# DATA    the benchmark data folder, for `time` (see benchmarks/README.md)
# NEMO    an unpacked nemo-toolkit 3.0 wheel, to time it too
# OUT     where the logs go (build/gpu/logs)
# PYTHON  one with torch for CUDA, pybind11, pytest, pytest-benchmark, and verbeam's dependencies
#         with those of its `gpu` and `large` extras
# LIMIT   the seconds that all may take (600)
set -uo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
out=${OUT:-build/gpu/logs}
stages=" ${*:-build test sanitize time} "
export PYTHONPATH=$PWD/pypkg${PYTHONPATH:+:$PYTHONPATH} TRITON_INTERPRET=0 HF_HUB_OFFLINE=1
pytest=("$python" -m pytest -q -rs -p no:cacheprovider)
grace=10 # seconds for a stopped step to write what it has
deadline=$((${LIMIT:-600} - 2 * grace))

wanted() { [[ $stages == *" $1 "* ]]; }
refuse() { echo "check_gpu.sh: $1" >&2 && exit 2; }

# step NAME END COMMAND...: runs until the script is END seconds old, at most.
step() {
  local name=$1 start=$SECONDS left=$(($2 - SECONDS)) status=124 verdict
  shift 2
  if ((left > 0)); then
    timeout --signal INT --kill-after $grace $left "$@" >"$out/$name.log" 2>&1 &
    # The step has a process group of its own, which Ctrl-C does not reach.
    trap "kill $!; exit 130" INT TERM
    wait $!
    status=$?
    tail -n 5 "$out/$name.log" | sed "s/^/$name: /"
  fi
  case $status in
    0) verdict=passed ;;
    124 | 137) verdict="FAILED, out of time" ;;
    *) verdict=FAILED ;;
  esac
  echo "$name: $verdict ($((SECONDS - start)) s)" >>"$out/verdicts"
  return $status
}

finish() {
  echo "The logs are in $out."
  cat "$out/verdicts"
  ! grep -q FAILED "$out/verdicts"
  exit
}

for stage in $stages; do
  [[ $stage =~ ^(build|test|sanitize|time)$ ]] || refuse "$stage is not build, test, sanitize or time"
done
# Without these, tests would be skipped or pass on the host alone.
hash nvidia-smi || refuse "there is no NVIDIA driver"
"$python" -c 'import torch, triton; print(torch.cuda.get_device_name())' ||
  refuse "$python needs Triton, and a torch that sees the GPU"
if wanted sanitize; then hash compute-sanitizer || refuse "compute-sanitizer is not on the PATH"; fi
if wanted time && [[ ! -d ${DATA:-} ]]; then refuse "set DATA to the benchmark data folder"; fi
mkdir -p "$out"
: >"$out/verdicts"

if wanted build; then
  step configure $deadline cmake -S . -B build/gpu -G Ninja -DVERBEAM_CUDA=ON \
    -DCMAKE_CUDA_ARCHITECTURES="${CUDAARCHS:-native}" -DCMAKE_CUDA_FLAGS="-lineinfo -Xptxas=-v" \
    -DPython_EXECUTABLE="$(command -v "$python")" \
    -Dpybind11_DIR="$("$python" -m pybind11 --cmakedir)" \
    -DVERBEAM_MODULE_DIR="$PWD/pypkg/verbeam" &&
    step build $deadline cmake --build build/gpu --target _core || finish
fi

# The checks share the GPU, and leave the timings half of what time there is.
end=$deadline
if wanted time; then end=$(((SECONDS + deadline) / 2)); fi
trap 'kill $(jobs -p); exit 130' INT TERM
if wanted test; then
  step cuda $end "${pytest[@]}" tests/cuda -k 'cuda:' &
  step decoding $end "${pytest[@]}" tests/decoding -k 'cuda:' &
  step triton $end "${pytest[@]}" tests/kernels &
fi
if wanted sanitize; then
  # Each tensor gets its own allocation, so that a read past its end is seen.
  sanitizer=(env PYTORCH_NO_CUDA_MEMORY_CACHING=1 compute-sanitizer --error-exitcode 1)
  for tool in memcheck racecheck synccheck; do
    step cuda-$tool $end "${sanitizer[@]}" --tool $tool --kernel-name kns=verbeam \
      "${pytest[@]}" tests/cuda/test_equality.py -k 'cuda:0' &
  done
  step triton-memcheck $end "${sanitizer[@]}" --kernel-name kns=decide_kernel \
    "${pytest[@]}" tests/kernels/test_tags.py -k 'kernel_equals' &
fi
wait

if wanted time; then
  timing=("${pytest[@]}" --data "$DATA" --benchmark-quiet)
  step triton-time $((SECONDS + (deadline - SECONDS) / 4)) "${timing[@]}" \
    --benchmark-json "$out/triton-times.json" benchmarks/test_formatting_gpu.py
  step cuda-time $deadline "${timing[@]}" ${NEMO:+--nemo-toolkit "$NEMO"} \
    --benchmark-json "$out/cuda-times.json" benchmarks/test_gpu.py
fi
finish
