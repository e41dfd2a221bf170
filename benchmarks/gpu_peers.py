"""The other decoders that run on a GPU. Each holds its batches, and `texts()` decodes them all."""

import importlib
import logging
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import SimpleNamespace

import torch
from speech_sets import load_speech
from verbeam.decoding.tokens import TokenSet


def padded_batches(emissions, size, device="cuda"):
    """Batches in the set's order, each with its lengths. The last wraps round to be full."""
    matrices = [torch.as_tensor(matrix).to(device) for matrix in emissions]
    batches = []
    for start in range(0, len(matrices), size):
        items = [matrices[(start + at) % len(matrices)] for at in range(size)]
        padded = torch.nn.utils.rnn.pad_sequence(items, batch_first=True)
        batches.append((padded, torch.tensor([len(item) for item in items])))
    return batches


class Peer:
    """Moves the blank's column to where the peer needs it."""

    def __init__(self, speech, size, blank_last, device):
        self.tokens = (speech.folder / "tokens.txt").read_text().splitlines()
        blank = TokenSet(speech.folder / "tokens.txt").blank
        others = [column for column in range(speech.emissions[0].shape[1]) if column != blank]
        self.columns = [*others, blank] if blank_last else [blank, *others]
        moved = [matrix[:, self.columns] for matrix in speech.emissions]
        self.batches = [
            (batch, lengths.to(device)) for batch, lengths in padded_batches(moved, size, device)
        ]

    def spell(self, ids):
        text = "".join(self.tokens[self.columns[token]] for token in ids)
        return " ".join(text.replace("|", " ").replace("▁", " ").split())


class NemoImporter:
    """Runs the few modules that NeMo's search is made of, and makes up all that they import."""

    REAL = (
        "ctc_batched_beam_decoding",
        "batched_beam_decoding_utils",
        "ngram_lm",
        "optional_cuda_graphs",
        "cuda_python_utils",
        "optional_libs",
        "enum",
        "exceptions",
    )

    def __init__(self, folder):
        self.folder = folder

    def find_spec(self, name, path, target=None):
        parts = name.split(".")
        if parts[0] not in ("nemo", "lightning", "omegaconf"):
            return None
        if set(parts) & set(self.REAL):
            return PathFinder.find_spec(name, [str(Path(self.folder, *parts[:-1]))])
        return ModuleSpec(name, self, is_package=True)

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        def make_up(name):
            if name.startswith("__") and name.islower():
                raise AttributeError(name)
            base = torch.nn.Module if name == "ModelPT" else object
            return type(name, (base,), {"__init__": lambda self, *_, **__: base.__init__(self)})

        vars(module).update(
            __getattr__=make_up,
            logging=logging,
            NEG_INF=-10_000.0,
            Hypothesis=SimpleNamespace,
            OmegaConf=SimpleNamespace(structured=lambda settings: settings),
        )


class Nemo(Peer):
    """NeMo 3.0's batched beam search at its usual beam of 4, with the model's token LM if any."""

    def __init__(self, folder, speech, size, device="cuda"):
        super().__init__(speech, size, blank_last=True, device=device)
        if "nemo" not in sys.modules:
            sys.meta_path.insert(0, NemoImporter(folder))
        nemo = importlib.import_module(
            "nemo.collections.asr.parts.submodules.ctc_batched_beam_decoding"
        )
        blank = len(self.columns) - 1
        fusion = {}
        if (arpa := speech.folder / "token-6gram.arpa").exists():
            lm = nemo.NGramGPULanguageModel.from_file(arpa, vocab_size=blank).to(device)
            fusion = {"fusion_models": [lm], "fusion_models_alpha": [0.2], "beam_beta": 0.5}
        self.search = nemo.BatchedBeamCTCComputer(blank_index=blank, beam_size=4, **fusion)

    def texts(self):
        return [
            self.spell(best.y_sequence)
            for batch in self.batches
            for best in self.search(*batch).to_hyps_list(score_norm=False)
        ]


class Torchaudio(Peer):
    """It has no LM. It may abort, so it lives in a worker process, which calls the classmethods."""

    def __init__(self, speech, size):
        from torchaudio.models.decoder import cuda_ctc_decoder

        super().__init__(speech, size, blank_last=False, device="cuda")
        self.search = cuda_ctc_decoder([str(column) for column in self.columns])

    @classmethod
    def start(cls, data, model, size):
        cls.started = cls(load_speech(data, model), size)

    @classmethod
    def texts(cls):
        peer = cls.started
        return [
            peer.spell(ranked[0].tokens)
            for batch, lengths in peer.batches
            for ranked in peer.search(batch, lengths.int())
        ]
