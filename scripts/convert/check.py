"""Check astray's conversion of a model to GGUF against transformers.

    python scripts/convert/check.py HuggingFaceTB/SmolLM2-135M-Instruct

Run it in the checkout. It needs torch, transformers, Go and llama-server, and
fails unless both sides give the same tokens and the same greedy replies. Each
side in turn holds the model in memory, at four bytes a weight.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub  # type: ignore[import-not-found, unused-ignore]
import transformers  # type: ignore[import-not-found, unused-ignore]

REPLY_TOKENS = 24

TEXTS = [
    "She'd paid $1,234.56 for 007 tickets; they're 12% off!",
    "def f(x):\n\tif x:\n        return x  **  2\n\n\n",
    "  leading, trailing and   inner spaces  ",
    "Grüße aus Köln, 你好世界, привет, مرحبا 🙂👍🏽",
    "<|im_start|>user\nhello<|im_end|>\n",
    "L'été dernier, j'ai payé 1 234,50 € à Besançon. ¿Cuántos años tenía él?",
    "Perché è così? Não sei, mas são 1234567 ações. I'LL SAY IT'S SO.",
    "東京は晴れです。안녕하세요, नमस्ते दुनिया, สวัสดีครับ, Γειά σου, שלום",
    "Tôi làm việc ở Việt Nam, nhiều hợp đồng. Çalışıyorum, děkuji, dziękuję.",
    "e\u0301 \u00a0\u200b ١٢٣٤ ½ x²\r\n\r\n\tend",
    '<think>\n\n</think>\n<tool_call>\n{"name": "f"}\n</tool_call> <code>1</code>',
]

WEATHER = {
    "type": "function",
    "function": {
        "name": "get_weather",
        "description": "Tells the weather in a city.",
        "parameters": {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
    },
}

# Each is a request in llama-server's form.
CHATS: list[dict[str, Any]] = [
    {"messages": [{"role": "user", "content": "Why is the sky blue?"}]},
    {
        "messages": [
            {"role": "system", "content": "Work step by step."},
            {"role": "user", "content": "How many legs do my animals have?"},
            {"role": "assistant", "content": "Which animals do you have?"},
            {"role": "user", "content": "I have 12 hens and 3 goats."},
        ]
    },
    {
        "messages": [{"role": "user", "content": "Wie ist das Wetter in Köln?"}],
        "tools": [WEATHER],
        "chat_template_kwargs": {"enable_thinking": False},
    },
]

# What was checked, and its tokens.
Result = tuple[str, list[int]]


def post(url: str, **body: object) -> Any:
    request = urllib.request.Request(url, json.dumps(body).encode())
    with urllib.request.urlopen(request, timeout=600) as response:
        return json.load(response)


@contextmanager
def serve(model: Path) -> Iterator[str]:
    """Run llama-server with nothing rounded, and yield its URL."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    command = [os.environ.get("ASTRAY_LLAMA_SERVER", "llama-server"), "-m", str(model)]
    command += f"--port {port} -c 1024 -np 1 -t 1 -ctk f32 -ctv f32 -fa off".split()
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            while not ready(url):
                if server.poll() is not None:
                    sys.exit("llama-server could not load the converted model")
                time.sleep(0.2)
            yield url
        finally:
            server.kill()


def ready(url: str) -> bool:
    try:
        urllib.request.urlopen(f"{url}/health", timeout=5).close()
    except OSError:
        return False
    return True


def with_transformers(folder: str) -> Iterator[Result]:
    # This class follows the model's tokenizer.json. AutoTokenizer in transformers 5
    # may put a stock pre-tokenizer in place of the model's own.
    tokenizer: Any = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype="float32")
    for text in TEXTS:
        yield "text", tokenizer.encode(text)
    for chat in CHATS:
        inputs = tokenizer.apply_chat_template(
            chat["messages"],
            tools=chat.get("tools"),
            add_generation_prompt=True,
            return_dict=True,
            return_tensors="pt",
            **chat.get("chat_template_kwargs", {}),
        )
        prompt = inputs["input_ids"][0].tolist()
        yield "prompt", prompt
        whole = model.generate(
            **inputs, do_sample=False, repetition_penalty=1, max_new_tokens=REPLY_TOKENS, use_cache=True
        )
        yield "reply", whole[0, len(prompt) :].tolist()


def with_llama_cpp(url: str) -> Iterator[Result]:
    def tokenize(text: str) -> Any:
        return post(f"{url}/tokenize", content=text, add_special=True)["tokens"]

    for text in TEXTS:
        yield "text", tokenize(text)
    for chat in CHATS:
        prompt = post(f"{url}/apply-template", **chat)["prompt"]
        yield "prompt", tokenize(prompt)
        reply = post(f"{url}/completion", prompt=prompt, temperature=0, n_predict=REPLY_TOKENS, return_tokens=True)
        yield "reply", reply["tokens"]


def main(name: str) -> int:
    folder = name
    if not Path(name).is_dir():
        wanted = ["*.json", "*.jinja", "model*.safetensors"]
        folder = str(huggingface_hub.snapshot_download(name, allow_patterns=wanted))
    expected = list(with_transformers(folder))
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        converted = Path(scratch, "model.gguf")
        with converted.open("wb") as out:
            convert = ["go", "run", "./scripts/convert", "-exact", folder]
            subprocess.run(convert, stdout=out, check=True)
        with serve(converted) as url:
            for (what, want), (_, got) in zip(expected, with_llama_cpp(url), strict=True):
                if want == got:
                    print(f"same {what} of {len(got)} tokens", flush=True)
                else:
                    print(f"DIFFERENT {what}\n  transformers {want}\n  llama.cpp {got}")
                    failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1]))
