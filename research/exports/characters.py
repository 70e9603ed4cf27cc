"""Characters that no export carries: controls, what XML forbids, and the two that reverse text."""

import re

_UNFIT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff\ufffe\uffff]")


def legible(text: str) -> str:
    """Each becomes U+FFFD. Dropping it could join what is left into markup."""
    return _UNFIT.sub("\ufffd", text)
