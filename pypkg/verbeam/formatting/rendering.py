"""From tags to written text."""

from collections.abc import Sequence

from verbeam import _core


def render(words: Sequence[str], tags: Sequence[str], classes: Sequence[str]) -> str:
    """The text that the tags spell after their swaps, with no check of its value.

    Tags may be spelled as in labelled rows or as in label maps.
    """
    return _core.render_tags(words, tags, classes)
