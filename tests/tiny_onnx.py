"""A transducer in icefall's ONNX layout, whose frames hold nearly the logits themselves."""

import numpy as np
import pytest


def write_zipformer(folder, token_count):
    onnx, _ = map(pytest.importorskip, ["onnx", "onnxruntime"])
    rows = f"float[N, {token_count}]"
    embedding = np.random.default_rng(0).normal(size=(token_count, token_count))
    graphs = {
        "decoder": f"""(int64[N, 2] y) => ({rows} decoder_out) {{
            vectors = Gather(embedding, y)
            decoder_out = ReduceMean<axes = [1], keepdims = 0>(vectors)
        }}""",
        "joiner": f"""({rows} encoder_out, {rows} decoder_out) => ({rows} logit) {{
            logit = Add(encoder_out, decoder_out)
        }}""",
    }
    for name, graph in graphs.items():
        model = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 13]> {name} {graph}')
        if name == "decoder":
            weights = onnx.numpy_helper.from_array(embedding.astype(np.float32), "embedding")
            model.graph.initializer.append(weights)
        onnx.save(model, folder / f"{name}.onnx")
