"""What the bell and the banner of every page show."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gateway.panel.visit import Visit


async def of(visit: "Visit") -> object:
    """bell.html and banner.html see it as `attention`."""
    return None
