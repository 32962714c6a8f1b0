"""Make explanations, and test whether they are worth anything."""

import lazy_loader

# Each name in `__init__.pyi` loads on first use, so importing whyfor costs nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
