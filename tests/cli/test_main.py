import subprocess
import sys


def test_train_without_its_extra_says_what_to_install(tmp_path):
    without_extra = (
        "import sys; sys.modules.update(scipy=None, sklearn=None, gensim=None)\n"
        "from tweetmood.cli.main import main; main()"
    )
    ran = subprocess.run(
        [sys.executable, "-c", without_extra, "train", "a.csv", "--out", "model"],
        cwd=tmp_path, capture_output=True, text=True,
    )  # fmt: skip
    assert ran.returncode == 1
    assert ran.stderr == (
        "`tweetmood train` needs the `train` extra, which is not installed. "
        "In tweetmood's folder, run: pip install '.[train]'\n"
    )
