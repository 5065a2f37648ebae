"""A tokenizer that gives messy text the words of the clean text."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from spacy import registry, util
from spacy.attrs import IDX, LENGTH, NORM
from spacy.lang.char_classes import ALPHA, ALPHA_LOWER, ALPHA_UPPER
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc

from .layout import clean

_DASH = r"--+|[—–―]"
_PREFIXES = [r"--+", "―"]
_SUFFIXES = [r"--+", "―", rf"(?<=[{ALPHA}])-"]
_INFIXES = [
    _DASH,
    r'[()\[\]"“”;|]',
    rf"(?:[,!?]|['’]s)(?={_DASH}|[()\"“”;/]|-\w)",
    rf"(?<=[{ALPHA}.)])(?:[/‐‑]|(?<![{ALPHA}])[-,])(?=[{ALPHA}])",
    rf"(?<=[{ALPHA}])[:,](?=[0-9])",
    rf"(?<=[0-9)])[.,](?=[{ALPHA_UPPER}][{ALPHA_LOWER}])",
]
_LAYOUT_TOKEN = re.compile(r"\s+|\[[^\[\]]*\]|\S[^\s\[]*")


class LayoutTokenizer(Tokenizer):
    """Tokenizes the clean text, and puts the layout back as tokens of its own.

    Layout inside a word, such as a soft hyphen, stays in its token, whose norm is the clean word's.
    """

    def __call__(self, text: str) -> Doc:
        cleaned = clean(text)
        if cleaned.text == text or cleaned.text.split() == text.split():
            return super().__call__(text)
        plain = super().__call__(cleaned.text.strip())
        rows = plain.to_array([IDX, LENGTH, NORM]).reshape(-1, 3)
        offsets, lengths = rows[:, :2].astype(np.int64).T
        offsets += cleaned.text.startswith(" ")
        starts, ends = cleaned.starts[offsets], cleaned.ends[offsets + lengths - 1]
        words: list[str] = []
        spaces: list[bool] = []
        norms: list[int] = []
        done = 0
        tokens = zip(starts.tolist(), ends.tolist(), rows[:, 2].tolist())
        for start, end, norm in [*tokens, (len(text), len(text), 0)]:
            for layout in _LAYOUT_TOKEN.findall(text, done, start) if done < start else ():
                if layout[0] == " " and words:
                    spaces[-1], layout = True, layout[1:]
                if layout:
                    words.append(layout)
                    spaces.append(False)
                    norms.append(0)
            if done < end and start < end:
                words.append(text[max(start, done) : end])
                spaces.append(False)
                norms.append(norm)
            done = end
        doc = Doc(self.vocab, words=words, spaces=spaces)
        return doc.from_array([NORM], np.array(norms, dtype=np.uint64))  # type: ignore[arg-type]


@registry.tokenizers("spacy-reegat.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Any]:
    """The language's own rules, and more that part names from the punctuation around them.

    A language that spaCy does not split by rules, such as Chinese, keeps its own tokenizer.
    """

    def create(nlp: Language) -> Any:
        own = nlp.default_config["nlp"]["tokenizer"]
        if own["@tokenizers"] != "spacy.Tokenizer.v1":
            return registry.resolve({"tokenizer": own})["tokenizer"](nlp)
        rules = nlp.Defaults
        return LayoutTokenizer(
            nlp.vocab,
            rules=rules.tokenizer_exceptions,
            prefix_search=util.compile_prefix_regex([*_PREFIXES, *(rules.prefixes or ())]).search,
            suffix_search=util.compile_suffix_regex([*_SUFFIXES, *(rules.suffixes or ())]).search,
            infix_finditer=util.compile_infix_regex([*_INFIXES, *(rules.infixes or ())]).finditer,
            token_match=rules.token_match,
            url_match=rules.url_match,
        )

    return create
