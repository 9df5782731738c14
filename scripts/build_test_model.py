"""Download SmolLM2-135M-Instruct (Hugging Face, Apache-2.0) and write it for llama.cpp as .tools/model.gguf.

conda-forge's llama.cpp has no converter, so the tensors are mapped here. Run scripts/install_test_tools.py first.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download

TOOLS = Path(__file__).resolve().parent.parent / ".tools"
REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def main() -> None:
    model = TOOLS / "model.gguf"
    if model.exists():
        return
    with tempfile.TemporaryDirectory(dir=TOOLS) as scratch:
        folder = Path(scratch)
        wanted = ["config.json", "tokenizer*.json", "model.safetensors"]
        snapshot_download(REPOSITORY, local_dir=folder, allow_patterns=wanted)
        convert(folder, folder / "f16.gguf")
        quantize = [str(TOOLS / "llama/bin/llama-quantize"), "f16.gguf", "q8.gguf", "Q8_0"]
        subprocess.run(quantize, cwd=folder, check=True, capture_output=True)
        (folder / "q8.gguf").rename(model)


def convert(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    add_vocabulary(writer, folder)
    add_tensors(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types([gguf.TokenType.CONTROL if n in special else gguf.TokenType.NORMAL for n in range(len(ids))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    writer.add_add_bos_token(False)


def add_tensors(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    raw = (folder / "model.safetensors").read_bytes()
    body = 8 + int.from_bytes(raw[:8], "little")
    header = json.loads(raw[8:body])
    header.pop("__metadata__", None)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, about in header.items():
        start, end = about["data_offsets"]
        bfloat16 = np.frombuffer(raw, "<u2", (end - start) // 2, body + start)
        tensor = (bfloat16.astype("<u4") << 16).view("<f4").reshape(about["shape"])
        if count := heads.get(name.split(".")[-2]):  # llama.cpp's RoPE wants these rows interleaved
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        known = names.get_name(name, try_suffixes=(".weight",))
        assert known, name
        writer.add_tensor(known, tensor if tensor.ndim == 1 else tensor.astype("f2"))


if __name__ == "__main__":
    main()
