"""How runs look in chat."""
