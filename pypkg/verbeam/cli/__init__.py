"""The `verbeam` command."""
