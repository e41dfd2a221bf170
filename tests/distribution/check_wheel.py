"""check_wheel.py WHEEL TAG: what a release wheel must be. Run it where the wheel is installed."""

import re
import subprocess
import sys
import zipfile
from importlib.metadata import distribution
from pathlib import Path

MAX_BYTES = 40_000_000
REQUIRED = {"flashlight-text", "numpy", "rapidfuzz", "safetensors", "tqdm"}
LICENCES = "Apache-2.0 BSD-3-Clause CC-BY-SA-4.0 Unicode-3.0 LicenseRef-NVIDIA-Proprietary"
FILES = [
    "verbeam/py.typed",
    "verbeam/_core.pyi",
    "verbeam/models/NOTICE",
    "verbeam/models/lm-en.packed",
    "verbeam/models/tagger-en/model.safetensors",
    "verbeam/models/tagger-en-large/model.safetensors",
    "verbeam/include/verbeam/verbeam.h",
    "verbeam/lib/libverbeam.so.1",
    "verbeam/lib/cmake/verbeam/verbeamConfig.cmake",
]


def check(wheel, tag):
    size = wheel.stat().st_size
    assert size < MAX_BYTES, f"it has {size:,} bytes"
    assert tag in wheel.name, f"it is not for {tag}"

    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        (module,) = (name for name in names if re.fullmatch(r"verbeam/_core\..*\.so", name))
        assert b".nv_fatbin" in archive.read(module), "it has no CUDA kernels"
        assert b"the lanes of a warp" not in archive.read(module), "it has the GPU emulator"
    assert not (missing := set(FILES) - set(names)), f"it lacks {missing}"
    # auditwheel puts there any library that the platform does not promise.
    assert not [name for name in names if name.startswith("verbeam.libs/")], "it links a stranger"

    installed = distribution("verbeam")
    for library in module, "verbeam/lib/libverbeam.so.1":
        entries = subprocess.check_output(["readelf", "-d", installed.locate_file(library)])
        assert not re.search(rb"RPATH|RUNPATH", entries), (
            f"{library} searches the builder's folders"
        )
    always = {re.match(r"[\w-]+", line)[0] for line in installed.requires if "extra ==" not in line}
    assert always == REQUIRED, f"it requires {always}"
    assert installed.metadata["License-Expression"].split(" AND ") == LICENCES.split()
    for name in installed.metadata.get_all("License-File"):
        assert installed.read_text(f"licenses/{name}"), f"it lacks {name}"
    print(f"{wheel.name}: {size / 1e6:.1f} MB")


if __name__ == "__main__":
    check(Path(sys.argv[1]), sys.argv[2])
