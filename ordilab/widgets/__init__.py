"""The widgets: one for each method, under the method's name, and what they share under ``parts``."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
