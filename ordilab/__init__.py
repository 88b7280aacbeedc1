"""Learn ecological ordination by taking hold of it.

The public names are listed in ``__init__.pyi``. Each is imported on first use, so the mathematics never
waits for a plotting or widget library.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
