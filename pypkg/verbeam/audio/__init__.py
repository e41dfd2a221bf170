"""From audio files to emissions, with the `audio` extra."""
