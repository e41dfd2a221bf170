import subprocess
import sys


def test_importing_needs_no_peer_and_no_torch():
    code = """
import sys
sys.modules.update(dict.fromkeys("torch torchaudio nemo pyctcdecode kenlm flashlight".split()))
from verbeam.compat import nemo, pyctcdecode, torchaudio
print(pyctcdecode.build_ctcdecoder(["a", " "]).decode([[0.0, -9.0, -9.0]]))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "a\n"
