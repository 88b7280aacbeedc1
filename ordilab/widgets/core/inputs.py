"""Controls that are bound in both directions to a widget's settings."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets
import traitlets

from ..._utils.formatting import escape_html
from ...data.labels import format_level
from . import lazy
from .base import Explorer

type Options = Mapping[Any, str] | Iterable[Any]  # text by value, or values that are their own text

_SLIDER_DIGITS = 7  # the precision of noUiSlider
_CHARACTER_WIDTH = 7.5  # pixels, on average, in a control's label


class _Selection(traitlets.HasTraits):
    """The binding of a control that selects one of a list of values, which may include None."""

    options: Any
    index: Any

    def bind(self, owner: traitlets.HasTraits, name: str, options: Options) -> None:
        # Closures, because closing a control closes the widgets in its attributes.
        self._get_value = lambda: getattr(owner, name)
        self._set_value = lambda value: setattr(owner, name, value)
        self._values: list[Any] = []
        self._is_syncing = False
        self.set_options(options)
        owner.observe(self._sync_index, name)
        self.observe(self._handle_index, "index")
        _register(owner, name, self)

    def set_options(self, options: Options) -> None:
        """Replace the options, without changing the setting."""
        texts = options if isinstance(options, Mapping) else {value: format_level(value) for value in options}
        self._values, self._is_syncing = list(texts), True
        pairs = tuple((text, index) for index, text in enumerate(texts.values()))
        if pairs != self.options:
            self.options = pairs
        self._sync_index()

    def _sync_index(self, _change: object = None) -> None:
        value, self._is_syncing = self._get_value(), True
        self.index = self._values.index(value) if value in self._values else None
        self._is_syncing = False

    def _handle_index(self, change: traitlets.Bunch) -> None:
        if not self._is_syncing and change.new is not None:
            self._set_value(self._values[change.new])


class Dropdown(_Selection, lazy.LazyWidget, ipywidgets.Dropdown):
    """A drop-down list bound to the trait ``name``. ``width`` is that of the list without its label."""

    def __init__(
        self, owner: traitlets.HasTraits, name: str, label: str, options: Options, width: int = 0
    ) -> None:
        layout = {"width": f"{width + _CHARACTER_WIDTH * len(label):.0f}px"}
        super().__init__(description=label, **({"layout": layout} if width else {}))
        self.bind(owner, name, options)


class ToggleButtons(_Selection, lazy.LazyWidget, ipywidgets.ToggleButtons):
    """A row of mutually exclusive buttons bound to the trait ``name``."""

    def __init__(self, owner: traitlets.HasTraits, name: str, label: str, options: Options) -> None:
        super().__init__(description=label)
        self.bind(owner, name, options)


def create_checkbox(label: object, value: bool = False) -> ipywidgets.Checkbox:
    """Create an unbound checkbox whose label is never interpreted as HTML or TeX."""
    return lazy.Checkbox(value, description=escape_html(label), description_allow_html=True, indent=False)


def create_bound_checkbox(owner: traitlets.HasTraits, name: str, label: str) -> ipywidgets.Checkbox:
    return bind_control(owner, name, create_checkbox(label))


def create_slider(
    owner: traitlets.HasTraits,
    name: str,
    label: str,
    minimum: float,
    maximum: float,
    step: float = 1,
    *,
    width: int = 240,
    continuous_update: bool = False,
    **options: Any,
) -> ipywidgets.IntSlider | ipywidgets.FloatSlider:
    """Create a slider bound to the trait ``name``. It reports on release, unless ``continuous_update``."""
    slider_type = lazy.IntSlider if isinstance(getattr(owner, name), int) else lazy.FloatSlider
    options |= {"description": label, "continuous_update": continuous_update}
    slider = slider_type(min=minimum, max=maximum, step=step, layout={"width": f"{width}px"}, **options)
    return bind_control(owner, name, slider)


def create_button(
    owner: Explorer,
    label: str,
    action: Callable[[], object],
    *,
    icon: str = "",
    tooltip: str = "",
    primary: bool = False,
) -> ipywidgets.Button:
    """Create a button that passes ``action`` to ``owner.run_action``."""
    style = "primary" if primary else ""
    button = lazy.Button(description=label, icon=icon, tooltip=tooltip or label, button_style=style)
    button.on_click(lambda _: owner.run_action(action))
    return button


def bind_control[Control: ipywidgets.ValueWidget](
    owner: traitlets.HasTraits, name: str, control: Control
) -> Control:
    """Bind ``control.value`` to the trait ``name``. A slider shows the nearest value that it can."""
    is_syncing = False

    def sync_control(_change: object = None) -> None:
        nonlocal is_syncing
        is_syncing = True
        try:
            control.value = _snap_to_grid(control, getattr(owner, name))
        finally:
            is_syncing = False

    def sync_trait(change: traitlets.Bunch) -> None:
        # The browser sends back a value that it was given, which must not round the trait.
        if not is_syncing and not _is_same_position(control, change.new, getattr(owner, name)):
            setattr(owner, name, change.new)

    sync_control()
    owner.observe(sync_control, name)
    control.observe(sync_trait, "value")
    _register(owner, name, control)
    return control


def _snap_to_grid(control: ipywidgets.ValueWidget, value: Any) -> Any:
    """Return the position that the browser gives a slider for ``value``. Other controls keep ``value``."""
    if not isinstance(control, ipywidgets.IntSlider | ipywidgets.FloatSlider):
        return value
    snapped = control.min + round((value - control.min) / control.step) * control.step
    return round(min(max(snapped, control.min), control.max), _SLIDER_DIGITS)


def _is_same_position(control: ipywidgets.ValueWidget, reported: Any, value: Any) -> bool:
    """Return whether a slider shows ``value`` at ``reported``, which has the browser's round-off."""
    if not isinstance(control, ipywidgets.IntSlider | ipywidgets.FloatSlider):
        return False
    return abs(reported - _snap_to_grid(control, value)) < control.step / 2


def _register(owner: traitlets.HasTraits, name: str, control: ipywidgets.DOMWidget) -> None:
    if isinstance(owner, Explorer):
        owner.register_control(name, control)
