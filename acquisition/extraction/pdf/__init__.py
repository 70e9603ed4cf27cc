"""PDF files, which hold only placed letters: lines are found first, and blocks from their look."""
