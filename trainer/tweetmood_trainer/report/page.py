"""Fill a template in, with everything escaped, and write it."""

from pathlib import Path
from typing import Any

import jinja2

from tweetmood.wording import counted

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("tweetmood_trainer.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"percent": "{:.1%}".format, "thousands": "{:,}".format, "counted": counted}


def write_page(path: Path, template: str, **values: Any) -> None:
    page = _TEMPLATES.get_template(template).render(values)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8", errors="replace")
