"""Written English to spoken English, and error rates that do not punish formatting."""
