"""As much of C as pasted declarations and shader sources use. Nothing in them is ever executed."""
