"""Research and swarms as the doors see them: the request, its snapshot, and how the result looks."""
