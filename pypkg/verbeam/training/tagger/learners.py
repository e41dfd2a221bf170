"""How each kind of encoder turns a batch into word states, and gradients into new weights."""

from contextlib import AbstractContextManager, nullcontext

import torch
from torch import Tensor, nn

from verbeam.formatting.adapter import AdaptedEncoder
from verbeam.formatting.network import CompactEncoder, TaggerNetwork, own_weights
from verbeam.training.tagger.batches import Batch


def word_states(network: TaggerNetwork, batch: Batch) -> Tensor:
    states: Tensor = network.encoder(batch.ids, batch.lengths)
    if batch.first_pieces is None:
        return states
    return states.take_along_dim(batch.first_pieces[..., None], 1)


class Learner(nn.Module):
    """AdamW on every weight, which suits fine-tuning a pretrained transformer."""

    default_rate = 5e-5
    # Of each text. They are read at every checkpoint, which must stay quick.
    held_out_words = 5000

    def __init__(self, network: TaggerNetwork) -> None:
        super().__init__()
        self.network = network

    def make_optimizer(self) -> torch.optim.Optimizer:
        return torch.optim.AdamW(self.parameters())

    def states(self, batch: Batch) -> Tensor:
        return word_states(self.network, batch)

    def precision(self) -> AbstractContextManager[object]:
        """For the arithmetic that can take bfloat16."""
        return nullcontext()

    def logits(self, head: str, states: Tensor) -> Tensor:
        with self.precision():
            logits: Tensor = self.network.heads[head](states)
        return logits.float()

    def update(self, optimizer: torch.optim.Optimizer, rate: float, words: int) -> None:
        """Apply the gradients of a loss that was summed over this many words."""
        for parameter in self.parameters():
            if parameter.grad is not None:
                parameter.grad /= words
        nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        self._step(optimizer, rate)
        self.zero_grad()

    def _step(self, optimizer: torch.optim.Optimizer, rate: float) -> None:
        for group in optimizer.param_groups:
            group["lr"] = rate
        optimizer.step()

    def weights(self) -> dict[str, Tensor]:
        return own_weights(self.network)


def has_bfloat16(device: str) -> bool:
    """Whether the device has instructions for it. Emulated, it is slower than float32."""
    if torch.device(device).type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


class AdapterLearner(Learner):
    """AdamW on the adapter and the heads."""

    default_rate = 6e-4

    def __init__(self, network: TaggerNetwork, device: str) -> None:
        super().__init__(network)
        assert isinstance(network.encoder, AdaptedEncoder)
        if has_bfloat16(device):
            network.encoder.cast_base(torch.bfloat16)

    def make_optimizer(self) -> torch.optim.Optimizer:
        learned = [parameter for parameter in self.parameters() if parameter.requires_grad]
        return torch.optim.AdamW(learned, betas=(0.9, 0.99), fused=True)

    def states(self, batch: Batch) -> Tensor:
        states: Tensor = self.network.encoder(batch.ids, batch.lengths, batch.first_pieces)
        return states


class CompactLearner(Learner):
    """Muon on the matrices, and Adagrad on just those table rows that a batch uses.

    A piece's vector is its row plus a learned projection of fixed pretrained features. That
    carries what is learned on common words over to rare ones; `weights` folds it into the table.
    """

    default_rate = 4e-3
    held_out_words = 30_000
    features: Tensor

    _MOMENTUM = 0.95
    _WEIGHT_DECAY = 0.1
    _TABLE_RATE = 40
    # Other domains have other pairs, so the model must do well without them.
    _PAIR_DROPOUT = 0.5

    def __init__(
        self, network: TaggerNetwork, features: Tensor, trained: bool, device: str
    ) -> None:
        super().__init__(network)
        self._dtype = torch.bfloat16 if has_bfloat16(device) else torch.float32
        encoder = self._encoder
        self.register_buffer("features", features, persistent=False)
        spread = 0 if trained else 0.3 / max(features.shape[1], 1) ** 0.5
        self.projection = nn.Parameter(
            spread * torch.randn(features.shape[1], encoder.pieces.embedding_dim)
        )
        self._tables = {"pieces": encoder.pieces, "pairs": encoder.pairs}
        for name, table in self._tables.items():
            table.requires_grad_(False)
            # Starting above zero keeps one sighting of a rare word from moving it far.
            self.register_buffer(f"{name}_squares", torch.full((table.num_embeddings,), 0.01))
        self._matrices = [p for p in encoder.parameters() if p.requires_grad and p.dim() == 2]
        for index, matrix in enumerate(self._matrices):
            self.register_buffer(f"momentum_{index}", torch.zeros_like(matrix))
        self._used: list[tuple[str, Tensor, Tensor]] = []

    @property
    def _encoder(self) -> CompactEncoder:
        assert isinstance(self.network.encoder, CompactEncoder)
        return self.network.encoder

    def make_optimizer(self) -> torch.optim.Optimizer:
        taken = {id(parameter) for parameter in [*self._matrices, self.projection]}
        others = [p for p in self.parameters() if p.requires_grad and id(p) not in taken]
        groups = [{"params": others, "share": 0.5}, {"params": [self.projection], "share": 0.1}]
        return torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01)

    def _look_up(self, name: str, ids: Tensor) -> Tensor:
        distinct, places = torch.unique(ids, return_inverse=True)
        rows = self._tables[name].weight[distinct]
        if self.training:
            self._used.append((name, distinct, rows.requires_grad_()))
        if name == "pieces":
            with self.precision():
                rows = rows + self.features[distinct] @ self.projection
        return nn.functional.embedding(places, rows)

    def states(self, batch: Batch) -> Tensor:
        pieces = self._look_up("pieces", batch.ids).sum(-2)
        pairs = self._look_up("pairs", self._encoder.pair_ids(batch.ids))
        kept = torch.ones_like(pairs[..., :1])
        pairs = pairs * nn.functional.dropout(kept, self._PAIR_DROPOUT, self.training)
        words = torch.cat([pieces, pairs], -1).to(self._dtype)
        with self.precision():
            return self._encoder.in_context(words, None)

    def precision(self) -> torch.autocast:
        on = self._dtype == torch.bfloat16
        return torch.autocast(self.projection.device.type, torch.bfloat16, enabled=on)

    @torch.no_grad()
    def _step(self, optimizer: torch.optim.Optimizer, rate: float) -> None:
        for group in optimizer.param_groups:
            group["lr"] = rate * group["share"]
        optimizer.step()
        for index, matrix in enumerate(self._matrices):
            assert matrix.grad is not None
            momentum = self.get_buffer(f"momentum_{index}").lerp_(matrix.grad, 1 - self._MOMENTUM)
            direction = _orthogonal(matrix.grad.lerp(momentum, self._MOMENTUM).to(self._dtype))
            matrix.mul_(1 - rate * self._WEIGHT_DECAY)
            matrix.sub_(direction, alpha=0.2 * rate * max(matrix.shape) ** 0.5)
        for name, ids, rows in self._used:
            assert rows.grad is not None
            squares = self.get_buffer(f"{name}_squares")
            squares[ids] += rows.grad.square().mean(1)
            change = rows.grad * squares[ids, None].rsqrt()
            self._tables[name].weight.index_add_(0, ids, change, alpha=-rate * self._TABLE_RATE)
        self._used.clear()

    @torch.no_grad()
    def weights(self) -> dict[str, Tensor]:
        table = self._encoder.pieces.weight + self.features @ self.projection
        return super().weights() | {"encoder.pieces.weight": table}


def _orthogonal(matrix: Tensor) -> Tensor:
    """Singular values pushed towards one, by the Newton-Schulz iteration of Jordan et al.'s Muon.

    torch.optim.Muon always does this in bfloat16, which many CPUs only emulate.
    """
    tall = matrix.shape[0] > matrix.shape[1]
    wide: Tensor = (matrix.T if tall else matrix) / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = wide @ wide.T
        polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        wide = torch.addmm(wide, polynomial, wide, beta=3.4445)
    return wide.T if tall else wide
