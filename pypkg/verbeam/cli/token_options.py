"""The flags that describe a token set. They import nothing of the decoder."""

import argparse


def add_token_set_arguments(parser: argparse._ActionsContainer, required: bool = False) -> None:
    parser.add_argument(
        "--tokens",
        metavar="FILE",
        required=required,
        help="tokens.txt, vocab.json or tokenizer.json",
    )
    for role in ("blank", "separator"):
        parser.add_argument(
            f"--{role}", type=_column_or_token, metavar="TOKEN", help=f"the {role} or its column"
        )


def _column_or_token(text: str) -> int | str:
    return int(text) if text.removeprefix("-").isdecimal() else text
