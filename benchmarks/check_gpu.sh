#!/bin/bash
# Builds, checks and times the CUDA back end on a machine with a GPU. It needs no network.
#
#   benchmarks/check_gpu.sh [build] [test] [sanitize] [time]      (all four by default)
#
# DATA    the benchmark data folder, for `time` (see docs/benchmarks.md)
# NEMO    an unpacked nemo-toolkit 3.0 wheel, to time it too
# OUT     where the logs go (build/gpu/logs)
# PYTHON  one with torch for CUDA, pybind11, pytest, pytest-benchmark, and verbeam's dependencies
#         with those of its `gpu` and `large` extras
set -uo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
out=${OUT:-build/gpu/logs}
export PYTHONPATH=$PWD/pypkg${PYTHONPATH:+:$PYTHONPATH}
mkdir -p "$out"
verdicts=()

step() {
  local name=$1 verdict=passed
  shift
  "$@" 2>&1 | tee "$out/$name.log" || verdict=FAILED
  verdicts+=("$name: $verdict")
}

build() {
  cmake -S . -B build/gpu -G Ninja -DCMAKE_BUILD_TYPE=Release -DVERBEAM_CUDA=ON \
    -DCMAKE_CUDA_ARCHITECTURES=native -DCMAKE_CUDA_FLAGS="-lineinfo -Xptxas=-v" \
    -DPython_EXECUTABLE="$(command -v "$python")" \
    -Dpybind11_DIR="$("$python" -m pybind11 --cmakedir)" \
    -DVERBEAM_MODULE_DIR="$PWD/pypkg/verbeam" && cmake --build build/gpu
}

# Without a GPU, the tests would pass on the emulator alone.
"$python" -c 'import torch; print(torch.cuda.get_device_name())' || exit 1

for stage in ${*:-build test sanitize time}; do
  case $stage in
    build) step build build ;;
    test)
      step test "$python" -m pytest -q tests/cuda tests/decoding -k 'cuda:'
      # Without Triton, its tests would be skipped.
      step triton "$python" -c 'import triton'
      step kernels env TRITON_INTERPRET=0 "$python" -m pytest -q tests/kernels
      ;;
    sanitize)
      if ! command -v compute-sanitizer >/dev/null; then
        verdicts+=("sanitize: FAILED, as the CUDA toolkit's compute-sanitizer is not on the PATH")
        continue
      fi
      # Each tensor gets its own allocation, so that a read past its end is seen.
      for tool in memcheck racecheck synccheck; do
        step $tool env PYTORCH_NO_CUDA_MEMORY_CACHING=1 compute-sanitizer --tool $tool \
          --error-exitcode 1 --kernel-name kns=verbeam \
          "$python" -m pytest -q tests/cuda/test_equality.py -k 'cuda:0'
      done
      ;;
    time)
      step time "$python" -m pytest -q -rs benchmarks/test_gpu.py benchmarks/test_formatting_gpu.py \
        --data "${DATA:?set DATA}" ${NEMO:+--nemo-toolkit "$NEMO"} \
        --benchmark-quiet --benchmark-json "$out/times.json"
      ;;
    *) echo "$stage is not one of build, test, sanitize and time" >&2 && exit 2 ;;
  esac
done
printf '%s\n' "${verdicts[@]}"
[[ ${verdicts[*]} != *FAILED* ]]
