"""Which bundle a worker scores with: the pinned one, else the published one, else the shipped."""

import logging

from tweetmood.errors import TweetmoodError
from tweetmood.model.bundle import Bundle
from tweetmood.pipeline import Pipeline
from tweetmood.publishing import load_published
from tweetmood.store import models
from tweetmood.store.connection import Store
from tweetmood.store.errors import StoreUnavailableError
from tweetmood.store.models import Publication
from tweetmood.stream.warming import warm_pipeline

log = logging.getLogger(__name__)


class Serving:
    """`pipeline` changes only in `refresh`, which belongs on the thread that scores."""

    pipeline: Pipeline

    def __init__(self, store: Store, pinned: Bundle | None, track: str) -> None:
        self._pinned = pinned
        self._track = track
        self._store = store
        self._history: list[Publication] | None = None

    def is_outdated(self) -> bool:
        return not self._pinned and models.history(self._store) != self._history

    def refresh(self) -> None:
        """Take the newest bundle that works. One that does not is passed over, and logged."""
        history = [] if self._pinned else models.history(self._store)
        for bundle_id in (*(publication.id for publication in history), None):
            try:
                self._take(bundle_id)
                break
            except StoreUnavailableError:
                raise
            except TweetmoodError as error:
                if bundle_id is None and self._history is None:
                    raise
                log.error("Not serving the model %s. %s", bundle_id or "in the package", error)
        self._history = history

    def _take(self, bundle_id: str | None) -> None:
        current = None if self._history is None else self.pipeline.bundle
        if current and current.id == bundle_id:
            return
        bundle = self._pinned or load_published(self._store, bundle_id)
        if current and set(bundle.labels) != set(current.labels):
            raise TweetmoodError(f"Its classes are not those of {current.id}, which stays.")
        self.pipeline = warm_pipeline(bundle, self._track)
        log.info("Scoring with the model %s.", bundle.id)
