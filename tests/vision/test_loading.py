import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers

from crossfoot.vision import load_model
from crossfoot.vision.errors import CrossfootError


def test_threads_share_one_model(tiny_folder, monkeypatch):
    monkeypatch.setenv("CROSSFOOT_RUNTIME", "float32")
    with ThreadPoolExecutor(4) as pool:
        assert len({id(model) for model in pool.map(load_model, [tiny_folder] * 4)}) == 1


def test_what_is_no_model_is_named(tmp_path):
    with pytest.raises(CrossfootError, match="neither a folder nor"):
        load_model(tmp_path / "absent")
    with pytest.raises(CrossfootError, match=r"cannot read config\.json"):
        load_model(tmp_path)


def test_a_missing_model_offline_is_one_clear_line(tmp_path):
    script = "import crossfoot.vision; crossfoot.vision.load_model('answerer')"
    settings = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    result = subprocess.run([sys.executable, "-c", script], env=settings, capture_output=True)
    assert b"CrossfootError" in (last := result.stderr.splitlines()[-1])
    assert b"could not be downloaded" in last


def test_code_in_a_checkpoint_is_not_run(tmp_path):
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(CrossfootError, match="cannot be loaded"):
        load_model(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_another_architecture_runs_in_transformers(tiny_folder, tmp_path, printed):
    torch.manual_seed(0)
    config = transformers.GraniteConfig(
        vocab_size=49155, hidden_size=32, intermediate_size=32, num_hidden_layers=1,
        num_attention_heads=2, eos_token_id=0,
    )  # fmt: skip
    transformers.GraniteForCausalLM(config).save_pretrained(tmp_path)
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copy(tiny_folder / name, tmp_path)
    model = load_model(tmp_path)

    first = model.generate("Hello", max_tokens=1)
    assert model.generate("Hello", max_tokens=5).startswith(first)
    greedy, other = model.score("Hello", [first, "Total assets"])
    assert greedy > other
    assert model.generate("Hello", grammar='start: "Yes." | "No."') in ("Yes.", "No.")
    stream = model.stream("Hello", max_tokens=2000)
    assert next(stream)
    stream.close()
    with pytest.raises(CrossfootError, match="text only"):
        model.generate("Hello", [printed("1")])
    with pytest.raises(CrossfootError, match="too long"):
        model.generate(" a" * 3000)
