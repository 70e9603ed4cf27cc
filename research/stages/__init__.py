"""The stages of a research run: plan, gather, grade, compose and check. `research.job` gives their order."""
