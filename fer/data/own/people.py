"""Tells from a picture's name whose face it shows, and which clip it is a frame of."""

import re
from collections import Counter

import numpy as np

from fer.classes import SYNONYMS, meaning
from fer.data.own.listing import Entry
from fer.errors import FerError
from fer.feedback import note, warn

VIDEO = "mp4|avi|mov|mkv|webm|flv|mpe?g|wmv"
# Each matches the start of a name. Roboflow writes dots as dashes.
KNOWN_NAMES = (
    r"(?P<clip>(?P<person>s\d{3})_\d{3})_\d{8}",  # CK+: S005_001_00000011
    r"(?P<person>[a-z]{2})[.-](?P<code>an|di|fe|ha|ne|sa|su)\d[.-]\d+",  # JAFFE: KA.AN1.39
    r"[ab](?P<person>[fm]\d\d)(?P<kdef>af|an|di|ha|ne|sa|su)?(?:s|[fh][lr]|[vh])(?![a-z\d])",  # KDEF: AF01ANS
    r"rafd\d{3}_(?P<person>\d\d_[a-z]+_(?:fe)?male)_(?P<word>[a-z]+)_",  # RaFD: Rafd090_01_Kid_male_sad_left
    r"(?P<person>\d{3}_[ymo]_[fm])_[adfhns]_[ab](?![a-z\d])",  # FACES: 004_o_m_a_a
    r"cfd-(?P<person>[a-z]{2}-?\d{3})-\d{3}-",  # the Chicago Face Database: CFD-AF-200-228-N
    r"(?P<clip>0[123](?:-0\d){5}-(?P<person>\d\d))(?!\d)",  # RAVDESS: 01-01-06-01-02-01-12
    r"(?P<clip>(?P<person>1\d{3})_[a-z]{3}_(?:ang|dis|fea|hap|neu|sad)_[a-z]{2})",  # CREMA-D: 1001_DFA_ANG_XX
    r"(?:.*[ _-])?(?P<person>(?:subject|subj|sub|person|participant|actor)[ _-]?\d+)[ _.-]",
    r"(?P<person>[sp]\d{2,3})[_-]",  # P03_happy_1
    r"(?P<clip>.+?[-_]+\d{9})_+\d{8}$",  # SFEW: Airheads_000519240_00000005
    rf"(?P<clip>.+?)[._](?:{VIDEO})[ _#-]",  # interview.mp4_0012
    r"(?P<clip>(?:.*[ _-])?(?:video|vid|clip)[ _-]?\d+)[ _-].*\d$",  # clip03_0012
    r"(?P<clip>.+?)[ _.-]+frame[ _-]?\d+(?![a-z])",  # interview_frame12
)
CODES = {"af": "fear", "fe": "fear", "an": "angry", "di": "disgust", "ha": "happy"}
CODES |= {"ne": "neutral", "sa": "sad", "su": "surprise"}
ROBOFLOW = re.compile(r"(.+?)(?:_(?:jpe?g|png|bmp|webp|tiff?))*\.rf\.[0-9a-z]{16,}")
CHANGED = "aug|augmented|flip|flipped|mirror|mirrored|rot|rotated|blur|blurred|bright|noise|noisy|zoom|copy"
AUGMENTED = re.compile(rf"^(?:(?:{CHANGED})[ _-]?\d*[ _-])+|(?:[ _-]+(?:{CHANGED})[ _-]?\(?\d*\)?)+$")
PARTS = {"PERSON": "(?P<person>[^/]+?)", "CLIP": "(?P<clip>[^/]+?)", "*": "[^/]*?", "?": "[^/]"}

_KNOWN = [re.compile(pattern) for pattern in KNOWN_NAMES]
_ANY_KNOWN = re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(KNOWN_NAMES)))  # one try for the many that are not


def with_people(entries: list[Entry], pattern: str | None) -> list[Entry]:
    """A user's pattern comes first, then a table's columns, then the known names, then the folders."""
    if pattern == "none":
        return [entry._replace(person="", clip="") if entry.guessed else entry for entry in entries]
    entries = _by_known_names(entries)
    return _by_pattern(entries, pattern) if pattern else entries


def groups_of(entries: list[Entry], splits: np.ndarray) -> dict[str, np.ndarray]:
    """Each picture's person and clip, where any are known. The user is told, as these may be guesses."""
    groups = {}
    for kind, plural in (("person", "people"), ("clip", "clips")):
        names = np.array([getattr(entry, kind) for entry in entries])
        if not (known := names != "").any():
            continue
        groups[kind], example = names, entries[known.argmax()]
        note(
            f"{known.sum()} pictures belong to {len(set(names[known]))} {plural}, such as "
            f"{getattr(example, kind)} in {example.id}. If that is wrong, see data.people."
        )
        if both := set(names[known & (splits == "train")]) & set(names[splits == "test"]):
            warn(f"{len(both)} {plural}, such as {min(both)}, are in training and test. They count as seen.")
    return groups


def class_in_name(path: str) -> str:
    found = _known(_stem(path))
    name = CODES.get(found.get("code") or found.get("kdef", ""), meaning(found.get("word", "")))
    return name if name in SYNONYMS else ""


def _by_known_names(entries: list[Entry]) -> list[Entry]:
    stems = [_stem(entry.picture) for entry in entries]
    # Pictures that were made from one picture are a clip too. Two classes may each have their own 1.jpg.
    kinds = ["" if entry.file else meaning(entry.label) for entry in entries]
    origins = [(kind, AUGMENTED.sub("", stem)) for kind, stem in zip(kinds, stems, strict=True)]
    made = {
        origin
        for entry, stem, origin in zip(entries, stems, origins, strict=True)
        if origin[1] != stem or ".rf." in (entry.picture)
    }
    made &= {*zip(kinds, stems, strict=True)} & {origin for origin, n in Counter(origins).items() if n > 1}
    named = []
    for entry, origin in zip(entries, origins, strict=True):
        found = _known(origin[1])
        clip = found.get("clip") or ("/".join(filter(None, origin)) if origin in made else "")
        if found or clip:
            person = found.get("person", "")
            if entry.guessed:  # a folder of frames is still one clip
                entry = entry._replace(person=person or entry.person, clip=entry.clip or clip)
            else:
                entry = entry._replace(person=entry.person or person, clip=entry.clip or clip)
        named.append(entry)
    return named


def _by_pattern(entries: list[Entry], pattern: str) -> list[Entry]:
    fixed = {run: f"(?P<person>[^/]{{{len(run)}}})" for run in re.findall("@+", pattern)}
    parts = re.split(r"(PERSON|CLIP|@+|[*?])", pattern)
    body = "".join((PARTS | fixed).get(part) or re.escape(part) for part in parts)
    counts = body.count("?P<person>"), body.count("?P<clip>")
    if max(counts) != 1 or re.search(r"(PERSON|CLIP)(\*|PERSON|CLIP)|\*(PERSON|CLIP)", pattern):
        raise FerError(
            f"data.people={pattern} is not a pattern. Write PERSON or CLIP once, with the signs that stand "
            "beside it in the names, as PERSON_* does for ann_01.jpg. Or use data.people=none."
        )
    rule = re.compile(rf"(?:^|/){body}(?:\.\w+)?$", re.IGNORECASE)
    matches = [rule.search(entry.picture) for entry in entries]
    missed = [entry.id for entry, match in zip(entries, matches, strict=True) if not match]
    if len(missed) == len(entries):
        raise FerError(f"data.people={pattern} matches no picture. They have names such as {missed[0]}.")
    if missed:
        warn(f"data.people={pattern} does not match {len(missed)} pictures, such as {missed[0]}.")
    found = (
        {kind: name.lower() for kind, name in match.groupdict().items()} if match else {} for match in matches
    )
    return [entry._replace(**names) for entry, names in zip(entries, found, strict=True)]  # type: ignore[arg-type]


def _stem(path: str) -> str:
    """The file's name, as it was before Roboflow's export."""
    stem = path.rpartition("/")[2].lower().rsplit(".", 1)[0]
    return found[1] if ".rf." in stem and (found := ROBOFLOW.fullmatch(stem)) else stem


def _known(stem: str) -> dict[str, str]:
    found = _ANY_KNOWN.match(stem) and next(filter(None, (rule.match(stem) for rule in _KNOWN)))
    return {kind: name for kind, name in found.groupdict().items() if name} if found else {}
