"""A small blogosphere under `.example` names, for the demo. Its text is in the TOML files beside this."""
