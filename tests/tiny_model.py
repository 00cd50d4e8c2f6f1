"""A GGUF file of random weights, made on the spot. It talks nonsense, but the real server can run it."""

import gguf
import numpy as np

WIDTH = 32
MARKERS = ["<|im_start|>", "<|im_end|>", "<think>", "</think>", "<tool_call>", "</tool_call>"]


def write_tiny_model(path, name="Tiny", architecture="smollm3"):
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    every_byte = [chr(code) for code in [*printable, *range(256, 512 - len(printable))]]  # GPT-2's spelling
    tokens = [*every_byte, "ab", *MARKERS]
    kinds = [gguf.TokenType.NORMAL] * 257 + [gguf.TokenType.CONTROL] * 2 + [gguf.TokenType.USER_DEFINED] * 4

    writer = gguf.GGUFWriter(path, architecture)
    writer.add_name(name)
    writer.add_sampling_temp(50.0)  # a suggestion, which greedy decoding must override
    writer.add_context_length(8192)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_token_merges(["a b"])
    writer.add_eos_token_id(tokens.index("<|im_end|>"))
    writer.add_file_type(gguf.LlamaFileType.ALL_F32)

    random = np.random.default_rng(0)
    embeddings = random.normal(0, 0.01, (len(tokens), WIDTH)).astype("float32")
    embeddings[:, 0] = 1
    # Whatever it has read, it likes "x" best, and then to stop. So only a grammar makes it say anything else.
    output = np.zeros((len(tokens), WIDTH), "float32")
    for liking, token in enumerate(['"', "}", "</tool_call>", "<|im_end|>", "x"], start=1):
        output[tokens.index(token), 0] = liking
    writer.add_tensor("token_embd.weight", embeddings)
    writer.add_tensor("output.weight", output)
    for norm in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{norm}.weight", np.ones(WIDTH, "float32"))
    for part in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{part}.weight", random.normal(0, 0.01, (WIDTH, WIDTH)).astype("float32"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
