"""Starting, working and ending runs: the service that every door calls."""
