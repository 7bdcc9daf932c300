"""People's own pictures, in the layouts that they hold them in."""
