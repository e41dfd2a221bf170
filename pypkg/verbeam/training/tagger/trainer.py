"""The training loop, with checkpoints that resume it exactly."""

import json
import math
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor
from tqdm import tqdm

from verbeam.files import replacing
from verbeam.formatting.model_folder import TaggerModel, write_model
from verbeam.formatting.network import own_weights
from verbeam.training.tagger import held_out
from verbeam.training.tagger.batches import Batch, Batcher
from verbeam.training.tagger.corpus import UNLABELLED, Corpus
from verbeam.training.tagger.learners import Learner

CHECKPOINT = "checkpoint.safetensors"
_CHECKPOINT_VERSION = 1
_LOSS_WEIGHTS = {"tags": 0.3, "spans": 1.0, "classes": 0.1, "marks": 1.0, "cases": 0.7}
_WARM_UP_STEPS = 60
# Batches of different lengths, and so of different kinds of text, share each step.
_BATCHES_A_STEP = 4


@dataclass(frozen=True)
class Schedule:
    words: int
    # The last share of the words, over which the rate falls to zero. Before that it is constant,
    # so a run can be resumed with more words.
    decay: float
    rate: float
    step_words: int
    seed: int
    checkpoint_minutes: float = 5
    stop_after_minutes: float = float("inf")

    def rate_at(self, step: int, words: int) -> float:
        warm_up = min(_WARM_UP_STEPS, 1 + self.words // self.step_words // 10)
        left = (1 - words / self.words) / self.decay if self.decay else 1
        return self.rate * min(1, (step + 1) / warm_up, left)


class Trainer:
    def __init__(
        self,
        model: TaggerModel,
        learner: Learner,
        corpora: Sequence[Corpus],
        folder: Path,
        device: str,
        fingerprint: str,
    ) -> None:
        self._model = model
        self._learner = learner.to(device).train()
        self._optimizer = learner.make_optimizer()
        self._folder = folder
        self._fingerprint = fingerprint
        parts = [corpus.split(learner.held_out_words) for corpus in corpora]
        self._batcher = Batcher([trained for trained, _ in parts], model, device)
        self._held_out = [
            (held, Batcher([replace(held, repeats=1)], model, device))
            for _, held in parts
            if len(held.text)
        ]
        self._steps = self._words = 0
        if (folder / CHECKPOINT).exists():
            self._resume()

    def run(self, schedule: Schedule) -> bool:
        """Train until the schedule ends, which returns True, or until its time is up."""
        # Now, so that no work is lost to a bad path.
        self._folder.mkdir(parents=True, exist_ok=True)
        batch_words = max(1, schedule.step_words // _BATCHES_A_STEP)
        batches = self._batcher.endless(batch_words, schedule.seed, self._steps * _BATCHES_A_STEP)
        started = saved = time.monotonic()
        with tqdm(
            total=schedule.words, initial=self._words, unit="word", unit_scale=True, mininterval=2
        ) as progress:
            average = None
            while self._words < schedule.words:
                torch.manual_seed(schedule.seed << 32 | self._steps)
                loss, words = self._step([next(batches) for _ in range(_BATCHES_A_STEP)], schedule)
                if not math.isfinite(loss):
                    raise ValueError(
                        f"training diverged after {self._words:,} words: try a lower --rate"
                    )
                average = loss if average is None else 0.98 * average + 0.02 * loss
                progress.set_postfix_str(f"loss {average:.4f}", refresh=False)
                progress.update(words)
                now = time.monotonic()
                if now - started >= 60 * schedule.stop_after_minutes:
                    break
                if now - saved >= 60 * schedule.checkpoint_minutes:
                    self._save()
                    saved = time.monotonic()
        self._save()
        return self._words >= schedule.words

    def _step(self, batches: list[Batch], schedule: Schedule) -> tuple[float, int]:
        losses, words = [], 0
        for batch in batches:
            states = self._learner.states(batch).flatten(0, 1)
            loss = torch.stack([self._loss(head, states, batch) for head in batch.labels]).sum()
            torch.autograd.backward(loss)
            losses.append(loss.detach())
            words += len(states)
        rate = schedule.rate_at(self._steps, self._words)
        self._learner.update(self._optimizer, rate, words)
        self._steps += 1
        self._words += words
        return float(sum(losses)) / words, words

    def _loss(self, head: str, states: Tensor, batch: Batch) -> Tensor:
        labels = batch.labels[head].flatten()
        labelled = labels != UNLABELLED
        logits = self._learner.logits(head, states[labelled])
        targets = labels[labelled]
        if head in batch.advice:
            shares = batch.advice[head].flatten(0, 1)[labelled]
            targets = shares.scatter_add(1, targets[:, None], 1 - shares.sum(1, keepdim=True))
        loss = torch.nn.functional.cross_entropy(logits, targets, reduction="sum")
        return _LOSS_WEIGHTS[head] * loss

    def _save(self) -> None:
        """Write the checkpoint, and beside it the model as it stands."""
        tensors = {f"learner.{k}": v for k, v in own_weights(self._learner).items()}
        for index, state in self._optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{index}.{key}": value for key, value in state.items()}
        run = {
            "version": _CHECKPOINT_VERSION,
            "fingerprint": self._fingerprint,
            "steps": self._steps,
            "words": self._words,
        }
        with replacing(self._folder / CHECKPOINT) as partial:
            copies = {name: value.cpu().clone().contiguous() for name, value in tensors.items()}
            save_file(copies, partial, {"run": json.dumps(run)})

        weights = {name: value.cpu() for name, value in self._learner.weights().items()}
        for head, bias in self._measure().items():
            weights[f"heads.{head}.bias"] = weights[f"heads.{head}.bias"] + bias
        model = replace(self._model, tensors={k: v.numpy() for k, v in weights.items()})
        model.shrink()
        write_model(model, self._folder)

    def _measure(self) -> dict[str, Tensor]:
        """Print each held-out part's figures, and return the biases to add."""
        natural = []
        for corpus, batcher in self._held_out:
            predictions = held_out.predict(self._learner, batcher)
            figures = ", ".join(f"{h} {held_out.f1(*p):.1f}" for h, p in predictions.items())
            name = Path(corpus.name).name
            tqdm.write(f"{self._words:,} words: held-out F1 on {name}: {figures}", sys.stderr)
            if corpus.natural:
                natural.append(predictions)
        return held_out.best_biases(natural)

    def _resume(self) -> None:
        path = self._folder / CHECKPOINT
        try:
            with safe_open(path, "pt") as file:
                run = json.loads(file.metadata()["run"])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (SafetensorError, KeyError, TypeError) as error:
            raise ValueError(f"{path} is not a training checkpoint: {error}") from None
        if run["version"] > _CHECKPOINT_VERSION:
            raise ValueError(f"{path} needs a newer verbeam")
        learned, optimizer = {}, self._optimizer.state_dict()
        for name, value in tensors.items():
            owner, key = name.split(".", 1)
            if owner == "learner":
                learned[key] = value
            else:
                index, key = key.split(".")
                optimizer["state"].setdefault(int(index), {})[key] = value
        if run["fingerprint"] != self._fingerprint:
            raise self._refusal("other data or settings, or of another release")
        if _shapes(learned) != _shapes(own_weights(self._learner)):
            raise self._refusal("a network of another shape")
        # An adapter's base is not in the checkpoint.
        self._learner.load_state_dict(learned, strict=False)
        self._optimizer.load_state_dict(optimizer)
        self._steps, self._words = run["steps"], run["words"]

    def _refusal(self, difference: str) -> ValueError:
        return ValueError(
            f"{self._folder / CHECKPOINT} is from a run with {difference}: write to another "
            f"folder, and add --init {self._folder} to train on from that run's model"
        )


def _shapes(tensors: dict[str, Tensor]) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}
