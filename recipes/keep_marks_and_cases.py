"""Copies a tagger without its heads for numbers, which the compact model chooses better."""

import argparse

from verbeam.formatting.model_folder import read_model, write_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("target")
    arguments = parser.parse_args()

    model = read_model(arguments.source)
    for head in model.heads.keys() - {"marks", "cases"}:
        del model.heads[head], model.tensors[f"heads.{head}.weight"]
        del model.tensors[f"heads.{head}.bias"]
    write_model(model, arguments.target)


if __name__ == "__main__":
    main()
