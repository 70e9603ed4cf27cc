"""The roles that plan and gather with a model. Each falls back on its model-free stage."""
