"""The models that crag runs."""
