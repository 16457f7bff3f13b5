"""The functions on a connection. All state that the process shares is here."""

from .installing import Connection, OrderWarning, connect, install, store, uninstall

__all__ = ["Connection", "OrderWarning", "connect", "install", "store", "uninstall"]
