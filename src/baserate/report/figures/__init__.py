"""One module for each kind of result. Each has `panels(result)`, which names the figures that it can draw."""
