"""How every plot is drawn. A plot is a `Chart` of panels, and `layout` puts it on a figure or on a user's axes."""
