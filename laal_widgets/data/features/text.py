"""TF-IDF features of texts."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from laal_widgets import cache
from laal_widgets.arrays import Sparse
from laal_widgets.progress import progress

# With fewer texts than this, a word that only one of them uses is still worth keeping.
FEW_TEXTS = 200
WORTH_CACHING = 2_000_000  # characters

# Thai, Lao, Burmese, Khmer and Tibetan; then Japanese and Chinese.
_ALPHABETS = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"
UNSPACED = _ALPHABETS + "\u3040-\u30ff\u3400-\u9fff"
# Korean has spaces, but joins its endings to its words.
_IN_PIECES = UNSPACED + "\uac00-\ud7af"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
# Python's \w misses vowel signs.
_MARKS = "\u0300-\u036f\u0900-\u0dff"
_WORD = re.compile(rf"([{_IN_PIECES}]+)|([{_EMOJI}]|(?:[^\W{_IN_PIECES}]|[{_MARKS}])+)")


def words(text: str) -> list[str]:
    """Words, and character n-grams of the scripts in which words don't serve."""
    found = []
    for run, word in _WORD.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word:
            found.append(word)
            continue
        # A letter says less than a syllable or an ideograph does.
        sizes = (2, 3, 4) if run[0] < "\u3040" and len(run) > 1 else (1, 2)
        found += [run[i : i + size] for size in sizes for i in range(len(run) - size + 1)]
    return found


def tf_idf(texts: Sequence[str]) -> tuple[Sparse, list[str]]:
    """A unit row for each text, and each column's word. A text with no usable word gets zeros."""
    if sum(map(len, texts)) < WORTH_CACHING:
        return _weigh(texts)

    def compute() -> cache.Arrays:
        rows, vocabulary = _weigh(texts)
        spelled = np.frombuffer(" ".join(vocabulary).encode(), dtype=np.uint8)
        return {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr, "words": spelled}

    saved = cache.cached(cache.content_key("words", _WORD.pattern, FEW_TEXTS, *texts), compute)
    parts = saved["data"], saved["indices"], saved["indptr"]
    vocabulary = saved["words"].tobytes().decode().split(" ")
    return sparse.csr_array(parts, shape=(len(texts), len(vocabulary))), vocabulary


def weigher(rows: Sparse, vocabulary: list[str]) -> Callable[[Sequence[str]], Sparse]:
    """From what `tf_idf` gave, a function that weighs other texts' words as these were."""
    uses = np.bincount(rows.indices, minlength=len(vocabulary))
    rarity = np.log((1 + rows.shape[0]) / (1 + uses)) + 1

    def weigh(texts: Sequence[str]) -> Sparse:
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.preprocessing import normalize

        counter = CountVectorizer(analyzer=words, vocabulary=vocabulary, dtype=float)
        weights = sparse.csr_array(counter.transform(texts))
        weights.data = (1 + np.log(weights.data)) * rarity[weights.indices]
        return sparse.csr_array(normalize(weights))

    return weigh


def _weigh(texts: Sequence[str]) -> tuple[Sparse, list[str]]:
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    if not any(map(words, texts)):
        return sparse.csr_array((len(texts), 1)), [""]
    counter = CountVectorizer(analyzer=words)
    counts = counter.fit_transform(progress(texts, "Counting words"))
    vocabulary = counter.get_feature_names_out()
    is_shared = np.bincount(counts.indices) > 1
    if len(texts) >= FEW_TEXTS and is_shared.any():
        counts, vocabulary = counts[:, is_shared], vocabulary[is_shared]
    counts.sort_indices()  # so that each row's length is summed in one order, whatever came before
    rows = sparse.csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts))
    rows.sum_duplicates()
    return rows, vocabulary.tolist()
