"""What the processes of `commands.py` would each spend seconds on loading."""

import gc
import importlib
import pkgutil

import whyfor
from whyfor.text.words import lemma

LIBRARIES = ["transformers.models.t5.modeling_t5", "transformers.models.auto.tokenization_auto"]
LIBRARIES += ["transformers.models.t5.tokenization_t5", "transformers.models.auto.modeling_auto"]
LIBRARIES += ["torch._dynamo", "matplotlib.figure", "scipy.stats"]
OURS = [module.name for module in pkgutil.walk_packages(whyfor.__path__, "whyfor.")]

gc.disable()
for name in LIBRARIES + [name for name in OURS if name != "whyfor.__main__"]:
    importlib.import_module(name)
lemma("mice")
gc.freeze()  # or each process would search, and so copy, all of it
gc.enable()
