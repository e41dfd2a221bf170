"""Formatting on a GPU, and the fused kernel beside the same steps in eager torch."""

import pytest
import verbeam
from text_accuracy import score_file
from verbeam import _core
from verbeam.formatting.model_folder import read_model
from verbeam.kernels.decisions import DECISION_SIZE

torch = pytest.importorskip("torch")
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@needs_gpu
@pytest.mark.benchmark(group="format on a GPU: text to text")
def test_text_to_text(benchmark, data):
    sentences = score_file(data, "google_default.in")
    texts = sentences * 26
    outputs = benchmark.pedantic(
        verbeam.Formatter(device="cuda").format_batch, (texts,), rounds=5, warmup_rounds=1
    )
    same = map(str.__eq__, outputs, verbeam.Formatter().format_batch(sentences))
    benchmark.extra_info["same_as_cpu"] = round(100 * sum(same) / len(sentences), 2)
    if benchmark.stats:
        rate = len(texts) / benchmark.stats.stats.median
        benchmark.extra_info["sentences_a_second"] = round(rate)


def in_eager_torch(logits, first_pieces, counts, starts, kinds, out):
    """The kernel's steps as whole-batch operations. Swaps that overlap are not chained."""
    rows = {
        head: values.gather(1, first_pieces[..., None].expand(-1, -1, values.shape[2])).float()
        for head, values in logits.items()
    }

    def costs(distances):
        return (256 * distances).clamp(max=32767).long()

    def choices(head):
        if head not in rows:
            absent = [0] * _core.TAG_CHOICES + [32767] * (_core.TAG_CHOICES - 1)
            return first_pieces.new_tensor(absent).expand(*first_pieces.shape, -1)
        scores, labels = rows[head].topk(_core.TAG_CHOICES)
        return torch.cat([labels, costs(scores[..., :1] - scores[..., 1:])], 2)

    tags, spans = choices("tags"), choices("spans")
    classes, cases = rows["classes"].topk(2).indices, rows["cases"].topk(2).indices
    mark_costs = costs(rows["marks"].amax(2, True) - rows["marks"])

    words = first_pieces.shape[1]
    at = torch.arange(words, device=out.device).expand_as(first_pieces)
    used = at < counts[:, None]
    kind = kinds[tags[..., 0]].where(used, 4)
    previous = at.where(kind != 4, -1).cummax(1).values.roll(1, 1).where(at > 0, -1)
    swaps = (kind != 4) & (previous >= 0)
    swaps &= (kind == 1) | (kind.gather(1, previous.clamp(min=0)) == 2)
    places = torch.cat([previous.where(swaps, at), at[:, :1]], 1)
    places = places.scatter(1, previous.where(swaps, words), at)[:, :-1]
    opens = (classes[..., 0] != classes[..., 0].roll(1, 1)) | (kind.roll(1, 1) == 3)
    run_starts = at.where(opens, 0).cummax(1).values
    shifts = (2 * run_starts - 1).where(kind == 3, 2 * places).argsort(1).argsort(1) - at

    records = torch.cat([tags, spans, classes, cases, mark_costs, shifts[..., None]], 2)
    out[(starts[:, None] + at)[used]] = records[used].short()


def random_batch(windows, device):
    """The arguments of `tags.decide`, for the embedded tagger's heads."""
    from verbeam.kernels.checked import move_kinds

    heads = read_model("en").heads
    torch.manual_seed(0)
    with torch.device(device):
        logits = {head: torch.randn(windows, 24, len(labels)) for head, labels in heads.items()}
        counts = torch.randint(4, 21, (windows,))
        first_pieces = torch.arange(1, 21).repeat(windows, 1)
        out = torch.empty(int(counts.sum()), DECISION_SIZE, dtype=torch.int16)
        kinds = move_kinds(heads["tags"])
    return logits, first_pieces, counts, counts.cumsum(0) - counts, kinds, out


def test_eager_torch_writes_the_cores_records():
    from verbeam.kernels.checked import Decider, Windows

    *windows, kinds, out = random_batch(8, "cpu")
    in_eager_torch(*windows, kinds, out)
    expected = torch.empty_like(out)
    Decider([], out.device, fused=False)(Windows(*windows), expected)
    assert out[:, :-1].equal(expected[:, :-1])


@needs_gpu
@pytest.mark.parametrize("windows", [1, 256, 8192])
@pytest.mark.parametrize("steps", ["kernel", "eager"])
def test_logits_to_decisions(benchmark, windows, steps):
    from verbeam.kernels import tags

    benchmark.group = f"format on a GPU: logits to decisions, {windows} sentences"
    arguments = random_batch(windows, "cuda")

    def run():
        (tags.decide if steps == "kernel" else in_eager_torch)(*arguments)
        torch.cuda.synchronize()

    benchmark.pedantic(run, rounds=50, warmup_rounds=3)
