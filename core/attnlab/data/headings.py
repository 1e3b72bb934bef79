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


def is_header(cells: Sequence[str], first: bool = False) -> bool:
    """Two headings that differ in meaning, so not "German, Deutsch". In a table's `first` row, one may do."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    known = [each for cell in filled if (each := meaning(cell)) and (first or cell.casefold() not in _EVERYDAY)]
    unknown = [cell for cell in filled if meaning(cell) is None]
    if any(len(cell.split()) > 3 or cell[-1] in ".!?。！？" for cell in unknown):
        return False
    if len(set(known)) > 1 or known.count(TEXT) > 1:
        return True
    # "English, Klingon"
    return (
        first and len(known) == 1 and any(len(cell) > 5 and meaning(cell) not in (None, ASIDE, TEXT) for cell in filled)
    )
