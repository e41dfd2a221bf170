"""benchmarks/check_gpu.sh, with stand-ins for the programs that need a GPU."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "benchmarks" / "check_gpu.sh"


@pytest.mark.skipif(not SCRIPT.exists(), reason="needs the benchmarks folder")
def test_a_missing_sanitizer_is_named_before_any_step(tmp_path):
    for name, real in {"dirname": "dirname", "nvidia-smi": "true", "python3": "true"}.items():
        (tmp_path / name).symlink_to(shutil.which(real))
    variables = {"PATH": str(tmp_path), "OUT": str(tmp_path / "logs")}
    command = [shutil.which("bash"), SCRIPT, "build", "sanitize"]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 2
    assert "compute-sanitizer is not on the PATH" in done.stderr
