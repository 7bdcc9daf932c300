"""A job's data and split by name, which is all that format 1 stored of what weights were trained on."""

from typing import Any

from pydantic import BaseModel

SFEW = {"sfew_pca", "sfew_images", "sfew_faces"}
FER = {"fer2013", "ferplus"}


class Exposure(BaseModel):
    """One job's data and split."""

    data: str
    fingerprint: str
    path: str | None
    fold: int | None
    split: list[Any]
    recorded: bool = False  # whether the run folder has these samples, one by one

    @classmethod
    def of(cls, config: dict[str, Any], fingerprint: str) -> Exposure:
        data, fold = config["data"], config["fold"]
        split = [] if fold is None else [data.get(key) for key in ("split", "split_seed", "validation")]
        return cls(data=data["name"], fingerprint=fingerprint, path=data.get("path"), fold=fold, split=split)

    def shares_samples_with(self, other: Exposure) -> bool:
        names, same_path = {self.data, other.data}, bool(self.path) and self.path == other.path
        return self.fingerprint == other.fingerprint or names <= SFEW or names <= FER or same_path

    def leaks_into(self, other: Exposure) -> bool:
        """Whether this job may have trained on samples that the other holds out."""
        names, same_content = {self.data, other.data}, self.fingerprint == other.fingerprint
        if not self.shares_samples_with(other):
            return names == {"folder"}  # one may be the other, moved and grown
        if (self.fold, self.split) != (other.fold, other.split):
            return True
        # Other content is dealt into other folds, save that SFEW's forms share theirs.
        shared_folds = names <= SFEW and len(names) == 2
        return not (same_content or shared_folds or (names <= FER and self.fold is None))
