"""Turn a regression model's predictions into a report that says what is wrong, where and by how much."""

from importlib import import_module
from typing import TYPE_CHECKING

from regreport.errors import InputError

if TYPE_CHECKING:
    from regreport.api import evaluate
    from regreport.audit.verify import verify
    from regreport.audit.verify.verification import Verification
    from regreport.inventory import Overview, overview
    from regreport.report import Report

__version__ = "0.3.0"
__all__ = ["InputError", "Overview", "Report", "Verification", "__version__", "evaluate", "overview", "verify"]

_HOMES = {
    "Report": "report",
    "evaluate": "api",
    "Verification": "audit.verify.verification",
    "verify": "audit.verify",
    "Overview": "inventory",
    "overview": "inventory",
}


def __getattr__(name: str) -> object:
    # The numeric libraries take a second to import, which `regreport --help` should not pay.
    if name not in _HOMES:
        raise AttributeError(f"module 'regreport' has no attribute {name!r}")
    return getattr(import_module(f"regreport.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
