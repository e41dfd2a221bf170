"""For libraries that import pyctcdecode by name, as transformers does."""

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec

_MODULES = ("", ".alphabet", ".constants", ".decoder", ".language_model")


def install() -> None:
    """From now on, `import pyctcdecode` gives this drop-in, even if the original is installed."""
    ours = {f"pyctcdecode{name}": importlib.import_module(__package__ + name) for name in _MODULES}
    if sys.modules.get("pyctcdecode") not in (None, ours["pyctcdecode"]):
        raise RuntimeError("the original pyctcdecode is in use already; call install() earlier")
    sys.modules.update(ours)
    # transformers refuses an LM unless it finds kenlm, but never calls it.
    if importlib.util.find_spec("kenlm") is None:
        sys.modules["kenlm"] = importlib.util.module_from_spec(ModuleSpec("kenlm", None))
