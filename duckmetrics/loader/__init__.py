"""The functions on a connection. All state that the process shares is here."""

from .callbacks import OrderWarning
from .installing import connect, install, store, uninstall
from .sessions import Connection

__all__ = ["Connection", "OrderWarning", "connect", "install", "store", "uninstall"]
