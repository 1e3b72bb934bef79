"""What a column's heading says: a language, a side of the pair, or something beside the sentences."""

import re
from collections.abc import Sequence

SOURCE, TARGET, ASIDE, TEXT = "source", "target", "aside", "text"

_MEANINGS = f"""
{SOURCE} src input original orig from front quelle quelltext ausgangstext ausgangssprache 原文 源 源语言 源文本
  term question frage vokabel 单词
{TARGET} tgt trg output translation translated reference to back ziel zieltext zielsprache übersetzung traduction
  traducción 译文 翻译 目标 目标语言 definition meaning answer antwort bedeutung 释义
{ASIDE} id idx index key nr num number row line unnamed note notes comment comments remark remarks author attribution
  credit credits license licence url link date created updated score level difficulty tag tags topic category lesson
  unit chapter split domain nummer notiz notizen anmerkung kommentar datum autor lizenz 序号 编号 备注 作者 来源 日期
  timestamp email address pinyin 拼音
en eng english englisch anglais inglés 英文 英语 英語
de deu ger german deutsch allemand alemán 德文 德语
zh zho chi cmn cn chinese mandarin chinesisch chinois 中文 汉字 hanzi 汉语 漢語 简体中文 繁體中文 普通话
fr fra fre french français francais französisch 法文 法语
es spa spanish español espanol spanisch espagnol 西班牙语
it ita italian italiano italienisch italien 意大利语
pt por portuguese português portugiesisch 葡萄牙语
nl nld dutch nederlands niederländisch
ru rus russian русский russisch 俄文 俄语
uk ukr ukrainian українська
pl pol polish polski polnisch
cs ces czech čeština
ja jpn jp japanese 日本語 japanisch 日文 日语
ko kor korean 한국어 韩文 韩语
ar ara arabic العربية arabisch 阿拉伯语
hi hin hindi हिन्दी
tr tur turkish türkçe türkisch
sv swe swedish svenska
da danish dansk
no nor nb norwegian norsk
fi finnish suomi
el ell greek ελληνικά
he heb hebrew עברית
hu hun hungarian magyar
ro romanian română
vi vietnamese
th tha thai ไทย
ind indonesian
fa fas persian farsi فارسی
bn bengali বাংলা
sw swahili kiswahili
lat latin latein
eo epo esperanto
"""
_WORDS = {word: line.split()[0] for line in re.split(r"\n(?! )", _MEANINGS.strip()) for word in line.split()}
_FILLERS = {
    *("sentence", "sentences", "text", "phrase", "word", "segment", "language", "lang", "column", "col", "side"),
    *("wort", "satz", "sätze", "sprache", "spalte", "simplified", "traditional", "us", "gb", "hans", "hant", "tw"),
}
# Also everyday words, so they mark a header only in a table's first row.
_EVERYDAY = {"it", "no", "he", "hi", "to", "from", "front", "back", "term", "question", "answer", "meaning", "address"}
_ALSO_PAIRS = ({"it", "es"}, {"from", "de"}, {"to", "en"}, {"he", "el"}, {"ja", "da"})
_TAG = re.compile(r"([a-z]{2,3})([_-]([A-Z][a-z]{3}|[A-Z]{2})){1,2}")
STOPS = tuple(".!?。！？")


def _words(cell: str) -> list[str]:
    return re.findall(r"[^\s\d_()\[\]/:#.-]+", re.sub(r"(?<=[a-z])(?=[A-Z])|句子", " ", cell).casefold())


def meaning(heading: str) -> str | None:
    """A language's code, SOURCE, TARGET, ASIDE or TEXT. None if this does not read like a heading."""
    heading = heading.strip()
    if heading in ("#", "№") or heading.casefold() in ("no.", "nr."):
        return ASIDE
    words = _words(heading)
    if not words or heading.endswith(".") or any(word not in _WORDS and word not in _FILLERS for word in words):
        return None
    meanings = [_WORDS[word] for word in words if word not in _FILLERS]
    return next((each for each in (ASIDE, SOURCE, TARGET, *meanings) if each in meanings), TEXT)


def wide_meaning(heading: str) -> str | None:
    """Also of a language's tag, such as eng_Latn, and of its name among a few other words."""
    if known := meaning(heading):
        return known
    if tag := _TAG.fullmatch(heading.strip()):
        return code if is_language(code := meaning(tag[1])) else None
    words = _words(heading)
    named = {_WORDS[word] for word in words if len(word) > 3 and is_language(_WORDS.get(word))}
    return named.pop() if len(named) == 1 and len(words) <= 5 and not heading.endswith(STOPS) else None


def language_of(tag: str) -> str:
    """en, of en-GB."""
    return re.split("[-_]", tag)[0].casefold()


def is_language(meant: str | None) -> bool:
    return meant not in (None, SOURCE, TARGET, ASIDE, TEXT)


def is_header(cells: Sequence[str], first: bool = False, above_sentences: bool = False) -> bool:
    """Only on clear evidence, since a word list has entries such as "answer, réponse" and "word, Wort".

    Headings that mean the same may be a word and its translation. A table's `first` row needs less evidence, and
    least where it stands `above_sentences`.
    """
    filled = [cell.strip() for cell in cells if cell.strip()]
    meanings = [
        wide_meaning(cell) if first else None if cell.casefold() in _EVERYDAY else meaning(cell) for cell in filled
    ]
    unknown = [cell for cell, meant in zip(filled, meanings, strict=True) if meant is None]
    if len(filled) < 2 or any(map(is_sentence, unknown)):
        return False
    kinds, stands_out = set(filter(None, meanings)), first and above_sentences
    if len(kinds) > 1:
        translated = kinds <= {TEXT, SOURCE, ASIDE} or {cell.casefold() for cell in filled} in _ALSO_PAIRS
        return stands_out or len(filled) > 2 or not translated
    if kinds == {TEXT} and not unknown:  # "Column1, Column2"
        return stands_out or (
            len({tuple(_words(cell)) for cell in filled}) == 1 and len(set(map(str.casefold, filled))) > 1
        )
    if not first or len(unknown) != len(filled) - 1:
        return False
    # "English, Klingon". One side's name counts only in its own place, so that it never turns the pairs round.
    at = next(at for at, meant in enumerate(meanings) if meant)
    named = is_language(meaning(filled[at])) and (stands_out or not any(map(str.islower, unknown)))
    return len(filled[at]) > 5 and (named or (stands_out and meanings[at] == (TARGET if at else SOURCE)))


def is_sentence(cell: str) -> bool:
    return len(cell.split()) > 3 or cell.endswith(STOPS)


def may_be_header(cells: Sequence[str], first: bool = False) -> bool:
    """Two headings that differ in meaning, or in a `first` row one. Version 1 of the reader asks for no more."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    known = [each for cell in filled if (each := meaning(cell)) and (first or cell.casefold() not in _EVERYDAY)]
    unknown = [cell for cell in filled if meaning(cell) is None]
    if any(map(is_sentence, unknown)):
        return False
    if len(set(known)) > 1 or known.count(TEXT) > 1:
        return True
    # "English, Klingon"
    return (
        first and len(known) == 1 and any(len(cell) > 5 and meaning(cell) not in (None, ASIDE, TEXT) for cell in filled)
    )
