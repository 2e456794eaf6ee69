"""The interactive viewer. `session` holds what it shows, and needs no window; `window` puts that on the screen."""
