"""The last look at a report: by a reviewer model, and by a person where one is needed."""
