import platform

import numpy as np
import pytest
from llvmlite import binding, ir

from tests.bundles import random_network
from tweetmood.model.bundle import load_bundle
from tweetmood.model.cell import GATE_SCALE, Operands, Step
from tweetmood.model.gates import InputGates
from tweetmood.model.instructions import FORMS, available_forms, has_arm_dot
from tweetmood.model.kernel import Kernel
from tweetmood.model.matrix import TILE, columns
from tweetmood.text.vocabulary import Encoded
from tweetmood_trainer.networks.fitting import predict
from tweetmood_trainer.networks.lstm import from_served
from tweetmood_trainer.networks.sequences import Sequences

WORDS = 50


def random_texts(count, words=WORDS, longest=40, seed=0):
    random = np.random.default_rng(seed)
    return [random.integers(0, words, random.integers(1, longest)) for _ in range(count)]


def target(triple):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    try:
        return binding.Target.from_triple(triple)
    except RuntimeError:
        pytest.skip(f"LLVM on {platform.machine()} cannot compile for {triple}")


def logits(kernel, texts):
    sequences = Sequences.of(texts)
    encoded = Encoded(sequences.ids, sequences.bounds, np.zeros(len(texts), np.int8), 0, 0)
    return kernel.logits(encoded, np.diff(sequences.bounds).argsort())


@pytest.mark.parametrize(("units", "directions"), [(32, 2), (21, 1)])
def test_every_form_follows_keras(units, directions):
    network = random_network(WORDS, 4, units=units, directions=directions)
    texts = [*random_texts(101), np.arange(3000) % WORDS]
    expected = predict(from_served(network), Sequences.of(texts))
    assert expected.std(axis=0).min() > 0.2
    for form in available_forms():
        np.testing.assert_allclose(logits(Kernel(network, form), texts), expected, atol=0.04)


def test_the_shipped_weights_give_the_labels_that_keras_gives():
    network = load_bundle().networks["glove"]
    texts = random_texts(2000, words=5000, longest=25)
    expected = predict(from_served(network), Sequences.of(texts)).argmax(axis=1)
    assert (logits(Kernel(network), texts).argmax(axis=1) == expected).mean() > 0.99


@pytest.mark.parametrize("form", available_forms())
@pytest.mark.parametrize("seed", range(3))
def test_scores_do_not_depend_on_the_batch(form, seed):
    kernel = Kernel(random_network(WORDS, 3, seed), form)
    texts = random_texts(3 * TILE + seed, seed=seed)
    alone = np.concatenate([logits(kernel, [text]) for text in texts])
    np.testing.assert_array_equal(logits(kernel, texts), alone)


def test_huge_weights_saturate_and_do_not_wrap():
    network = random_network(WORDS, 3, directions=1)
    network.directions[0].bias[:] = 5000
    opened = network.head.sum(axis=0) + network.head_bias
    np.testing.assert_allclose(logits(Kernel(network), [np.arange(20)])[0], opened, atol=0.01)


@pytest.mark.parametrize("form", available_forms())
@pytest.mark.parametrize("dimension", [1, 13, 128, 2048])
def test_the_largest_products_do_not_overflow(form, dimension):
    random = np.random.default_rng(dimension)
    network = random_network(WORDS, 3, dimension=dimension, units=16, directions=1)
    lstm, vectors = network.directions[0], network.word_vectors
    vectors[:3] = [[127], [-128], [0]]
    vectors[3:] = random.choice([-128, 127], vectors[3:].shape)
    network.word_scales[:] = 1 / 127
    lstm.input[:] = random.uniform(0.9, 1, lstm.input.shape) * 8 / dimension
    lstm.input[:, 1::3] *= -1
    lstm.input[:, 2::3] *= random.choice([-1, 1], lstm.input[:, 2::3].shape)
    expected = columns(network.vectors @ lstm.input + lstm.bias, FORMS[form])
    found = InputGates(network, lstm, form).table / GATE_SCALE
    np.testing.assert_allclose(found, expected, atol=0.1)


@pytest.mark.parametrize(
    ("form", "triple", "features", "instruction"),
    [
        ("avx512-vnni", "x86_64-linux-gnu", "+avx512vnni,+avx512bw", "vpdpbusd"),
        ("avx-vnni", "x86_64-linux-gnu", "+avxvnni", "vpdpbusd"),
        ("avx2", "x86_64-linux-gnu", "+avx2", "vpmaddubsw"),
        ("neon", "aarch64-linux-gnu", "+dotprod", "sdot"),
        ("portable", "aarch64-linux-gnu", "", "fmla"),
    ],
)
def test_every_form_compiles_to_its_instruction(form, triple, features, instruction):
    machine = target(triple).create_target_machine(features=features)
    signature = ir.FunctionType(ir.VoidType(), [ir.IntType(8).as_pointer(), ir.IntType(64)])
    function = ir.Function(ir.Module(), signature, "step")
    builder, (memory, units) = ir.IRBuilder(function.append_basic_block()), function.args
    operands = Operands([memory] * 3, *[[memory] * TILE] * 6)
    Step(builder, FORMS[form], units, ir.IntType(1)(0), operands).emit()
    builder.ret_void()
    assert instruction in machine.emit_assembly(binding.parse_assembly(str(function.module)))


@pytest.mark.parametrize(
    ("processor", "has_it"),
    [("neoverse-n1", True), ("apple-m1", True), ("cortex-a72", False), ("generic", False)],
)
def test_arm_dot_product_is_found_though_no_feature_names_it(processor, has_it):
    target("aarch64-linux-gnu")
    assert has_arm_dot("aarch64-linux-gnu", processor, "+neon") == has_it


def test_rare_words_score_as_they_would_from_the_table(monkeypatch):
    network, texts = random_network(WORDS, 3, dimension=300), random_texts(30)
    whole = Kernel(network)
    monkeypatch.setattr("tweetmood.model.gates.TABLE_BYTES", 1000)
    np.testing.assert_array_equal(logits(Kernel(network), texts), logits(whole, texts))
