"""Whoever types at this shell can read the data folder, and so is an admin."""

import getpass

from gateway.access.people import Person


def operator() -> Person:
    try:
        return Person.operator("cli", getpass.getuser())
    except (KeyError, OSError):  # a container's user may have no name
        return Person.operator("cli", "operator")
