"""`/footnotes route`, `silence`, `receipts` and `notify`, and their buttons."""
