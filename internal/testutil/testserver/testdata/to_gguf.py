"""Write a BERT model of the Hugging Face hub as a GGUF file for llama.cpp: to_gguf.py NAME FILE."""

import json
import sys
from pathlib import Path

import gguf
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

# The head of a cross-encoder, which gguf's table of names lacks.
HEAD = {"pooler.dense": "cls", "classifier": "cls.output"}


def piece(token: str) -> str:
    """Mark the start of a word, as llama.cpp does, and not its continuation."""
    if token.startswith("[") and token.endswith("]"):
        return token
    return token[2:] if token.startswith("##") else "▁" + token


def main(name: str, out: str) -> None:
    config = json.loads(Path(hf_hub_download(name, "config.json")).read_text())
    vocabulary = json.loads(Path(hf_hub_download(name, "tokenizer.json")).read_text())["model"]["vocab"]
    tensors = {key.removeprefix("bert."): value for key, value in load_file(hf_hub_download(name, "model.safetensors")).items()}
    ranks = "classifier.weight" in tensors

    writer = gguf.GGUFWriter(out, "bert")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.RANK if ranks else gguf.PoolingType.MEAN)
    writer.add_tokenizer_model("bert")
    writer.add_token_list([piece(token) for token in sorted(vocabulary, key=vocabulary.get)])
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_bos_token_id(vocabulary["[CLS]"])
    writer.add_sep_token_id(vocabulary["[SEP]"])
    writer.add_unk_token_id(vocabulary["[UNK]"])
    writer.add_pad_token_id(vocabulary["[PAD]"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    for key, tensor in tensors.items():
        layer, _, part = key.rpartition(".")
        if part in ("weight", "bias") and (ranks or layer not in HEAD):
            writer.add_tensor(f"{HEAD.get(layer) or names.get_name(layer)}.{part}", tensor)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
