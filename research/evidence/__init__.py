"""Which passages of the sources answer a question, and how well."""
