"""llama.cpp's side of runtime.py, run by a Python that has llama-cpp-python.

Reads one request a line, as token ids, and prints the seconds of prefill and of decoding.
"""

import ctypes
import json
import sys
import time
from pathlib import Path

import llama_cpp

source, kind, flash, threads, reply_tokens = sys.argv[1:]
quantised = Path(source).with_name(f"{kind}.gguf")
if not quantised.exists():
    options = llama_cpp.llama_model_quantize_default_params()
    options.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{kind}")
    llama_cpp.llama_model_quantize(source.encode(), bytes(quantised), ctypes.byref(options))
model = llama_cpp.Llama(
    str(quantised),
    n_ctx=1280,
    n_threads=int(threads),
    n_threads_batch=int(threads),
    flash_attn=flash == "True",
    verbose=False,
)
for line in sys.stdin:
    model.reset()
    times = [time.perf_counter()]
    for _ in model.generate(json.loads(line), temp=0, repeat_penalty=1):
        times.append(time.perf_counter())
        if len(times) > int(reply_tokens):
            break
    print(json.dumps([times[1] - times[0], times[-1] - times[1]]), flush=True)
