"""Crawls as the doors see them: the request, the job, and how the result looks. See docs/crawling.md."""
