"""`tweetmood embed`."""

from pathlib import Path
from typing import Annotated

import typer

from tweetmood.cli.options import new_app
from tweetmood.errors import InputError
from tweetmood.wording import counted
from tweetmood_trainer.data.examples import ReadOptions, read_texts
from tweetmood_trainer.data.flags import with_read_options
from tweetmood_trainer.embeddings.options import Format, Method, VectorOptions

app = new_app()


@app.command()
@with_read_options(labelled=False)
def embed(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Text, labelled or not.")],
    out: Annotated[Path, typer.Option(help="The file to write; gzipped if it ends in .gz.")],
    reading: ReadOptions,
    method: Annotated[Method, typer.Option(case_sensitive=False)] = "skipgram",
    out_format: Annotated[
        Format | None,
        typer.Option(
            help="word2vec's text or binary format, or GloVe's text without a header. "
            "[default: binary for .bin, else text]"
        ),
    ] = None,
    dimensions: Annotated[int, typer.Option(min=2, max=2048)] = VectorOptions.dimensions,
    window: Annotated[
        int | None, typer.Option(min=1, max=100, help="Words on each side: 5, or 10 for GloVe.")
    ] = None,
    min_count: Annotated[
        int, typer.Option(min=1, help="Rarer words get no vector.")
    ] = VectorOptions.min_count,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes: 5, or 15 for GloVe.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    threads: Annotated[
        int | None,
        typer.Option(min=1, max=256, help="One a core. Word2Vec repeats exactly only on 1."),
    ] = None,
) -> None:
    """Train word vectors on texts, cleaned as the worker cleans them. A repeated text counts once.

    \b
    Example:
      tweetmood embed tweets.txt --method glove --out glove.txt
    """
    from tweetmood.text.cleaner import Cleaner
    from tweetmood_trainer.embeddings.files import save_vectors
    from tweetmood_trainer.embeddings.methods import distinct, train_vectors

    _check_destination(out, files)
    vectors = train_vectors(
        distinct(Cleaner().tokens(read_texts(files, reading))), method, dimensions=dimensions,
        window=window, min_count=min_count, epochs=epochs, seed=seed, threads=threads,
    )  # fmt: skip
    save_vectors(vectors, out, out_format or ("binary" if ".bin" in out.suffixes else "text"))
    size = counted(dimensions, "dimension")
    print(f"Wrote {counted(len(vectors), 'vector')} of {size} to {out}.")


def _check_destination(out: Path, files: list[Path]) -> None:
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"Cannot write {out}. Give --out a file's name, in a folder that exists.")
    if out.resolve() in {file.resolve() for file in files}:
        raise InputError(f"{out} is one of the texts to read. Give --out another name.")
