"""One request to a model and its reply, in each of the protocols that endpoints speak."""
