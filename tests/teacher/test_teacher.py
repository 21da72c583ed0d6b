import numpy as np
import pytest

from tweetmood_trainer.data.examples import Examples
from tweetmood_trainer.training.material import gather, taught

transformers = pytest.importorskip("transformers", reason="needs the `teacher` extra")

WORDS = ["sunny", "stormy", "day", "night", "##s"]


def test_a_teacher_labels_text_once_and_its_labels_are_kept(tmp_path):
    base = tmp_path / "base"
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    transformers.BertTokenizer({word: i for i, word in enumerate(vocabulary)}).save_pretrained(base)
    shape = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(vocabulary), intermediate_size=8, **shape)
    transformers.BertModel(config).save_pretrained(base)
    examples = Examples(["sunny day", "stormy night"] * 20, ["up", "down"] * 20)

    def run():
        material = gather(examples, examples, [])
        return taught(material, examples, ["sunny nights"], str(base), tmp_path / "work", seed=0)

    first = run()
    stored = sorted((tmp_path / "work").glob("*/labels/*"))
    assert first.texts[len(examples) :] == ["sunny nights", "day", "night", "stormy", "sunny"]
    assert first.targets[:2].argmax(axis=1).tolist() == [1, 0]
    np.testing.assert_allclose(first.targets.sum(axis=1), 1, atol=1e-5)
    cut_short = stored[0].with_name(".partial-0.npz")  # As a killed run leaves it.
    cut_short.write_bytes(b"PK")
    np.testing.assert_array_equal(run().targets, first.targets)
    assert sorted((tmp_path / "work").glob("*/labels/*")) == [cut_short, *stored]
