"""How a list item begins in formats that have no markup for it."""

import re

# Word's bullets are private-use characters of the Symbol and Wingdings fonts.
BULLET = re.compile(r"^\s*(?:[•◦▪■●‣\uf0b7\uf0a7]\s*|(?:[-–*+]|\d{1,2}[.)])\s+)(?=\S)")
