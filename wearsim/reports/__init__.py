"""Plots, pages and wording. `words`, `page` and `showing` are light; what draws imports matplotlib."""
