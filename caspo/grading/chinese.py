"""Closing sentences in Chinese, which has no spaces to tell a value from the words around it."""

import re

HAN = re.compile("[\u4e00-\u9fff]")
ANNOUNCEMENT = r"答案\**(?:应该|应当|应|就)?(?:(?:[是为為]|等于)[:：]?|[:：])|答[:：]|[故应]选择?[:：]?"

_REFUSAL = re.compile("不是|不等于|不确定|不知道|不对|无法|错误|也许|或许|可能[是为]|[吗呢？?]")
_PLANNING = re.compile(r"^\W*(?:首先|接下来|然后|现在|下一步|假?设|让我|我们(?:需要|先|来))")
_ASIDE = re.compile("因为|其中|[，,]而?不是|（[\u4e00-\u9fff]")
_BOUNDED = re.compile(
    r"(?:[大小多少]于|超过|不到|[至最][多少][是为]?) *[-$\d]|\d *\w{0,2}?以[上下]|的(?:平方|立方)\W*$"
)
# A number that only says when, or which one: "on day 3", "after 3 days".
_CONTEXT = re.compile(r"[第每] *\d+|\d+ *[\u4e00-\u9fff]{1,2}?[以之]?[后前内]")
_UNITS = {"千米": "km", "公里": "km", "厘米": "cm", "毫米": "mm", "米": "m", "千克": "kg", "公斤": "kg", "克": "g"}
_UNITS |= {"小时": "hours", "分钟": "minutes", "秒": "seconds"}
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"负 *(?=\d)", "-"),
        (r"百分之 *([\d.]+)", r"\1%"),
        (r"(\d+) *分之 *(\d+)", r"\2/\1"),
        (r"(?<=\d) *万", "*10^{4}"),
        (r"(?<=\d) *亿", "*10^{8}"),
        *((rf"(?<=\d) *{name}(?![/每])", rf" \\text{{{symbol}}}") for name, symbol in _UNITS.items()),
        (r"[\u4e00-\u9fff]?，? *(?:或者?是?|还是)(?= *[-$\\\w])", " or "),
        (r"[\u4e00-\u9fff]?(?:[和与及]|、)(?= *(?:[-$\\\d]|[a-z] ?=))", " and "),
    )
]
_VALUE = re.compile("[^\u4e00-\u9fff，。：；！]+")
_LINKS = {
    "or": "或者?|还是|也许|也?可能|否则",
    "and": "以及|[和与及]",
    "so": "所以|因此|于是|最终|综上|故|则|即",
    "wrong": "错|不对",
    ",": "[，、；]",
    ".": "。",
}


def links_in_english(text: str) -> str:
    """Translate the words that tell how two answers are related, and put "word" for each run of others."""
    for english, pattern in _LINKS.items():
        text = re.sub(pattern, f" {english} ", text)
    return re.sub(f"{HAN.pattern}+", " word ", text)


def value_in_chinese(sentence: str, is_announced: bool) -> str | None:
    """A clause ends in its point, as in "5 boxes hold 30". An announced answer is in the first that has a value."""
    if not is_announced and (_PLANNING.match(sentence) or not re.search(r"[。！.]\**$|[是为=] *[\d.]+$", sentence)):
        return None
    text = _ASIDE.split(re.sub("^因为[^，]*，", "", sentence))[0]
    if _REFUSAL.search(text) or _BOUNDED.search(text):
        return None
    text = _CONTEXT.sub("，", text.replace("**", ""))
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    clauses = [
        values[-1].strip(" .,:")
        for clause in re.split("[，；]", text)
        if (values := [value for value in _VALUE.findall(clause) if re.search(r"[\d\\]", value)])
    ]
    return clauses[0 if is_announced else -1] if clauses else None
