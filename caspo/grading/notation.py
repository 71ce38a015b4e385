"""One spelling for the many ways in which mathematics is typed."""

import re
import unicodedata
from collections.abc import Iterator

# Stands before a unit symbol that was set upright, which tells five metres from five times m.
UPRIGHT = "¤"

GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΦΨΩ",
        re.findall(
            r"\w+",
            "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
            "chi psi omega Gamma Delta Theta Lambda Phi Psi Omega",
        ),
        strict=True,
    )
)
_SIGNS = str.maketrans(
    {letter: f"\\{name} " for letter, name in GREEK.items()}
    | dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("×·⋅∙∗", "*")
    | dict.fromkeys("÷⁄∕", "/")
    | dict.fromkeys("$€£¥₹\u200b", "")
    | {"√": r"\sqrt ", "∛": r"\sqrt[3]", "∜": r"\sqrt[4]", "∞": r"\infty ", "∅": r"\emptyset ", "∖": r"\setminus "}
    | {"⩽": "≤", "⩾": "≥", "≦": "≤", "≧": "≥", "′": "'", "’": "'", "~": " ", "¢": " cents", "Å": " angstrom", "∶": ":"}
    | {"或": " or ", "和": " and ", "、": ",", "。": "."}
)
_COMMANDS = {
    name: spelling
    for spelling, names in {
        "": "left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr middle displaystyle textstyle limits rm bf "
        "it euro pounds yen textdollar",
        " ": "quad qquad enspace thinspace space",
        r"\frac": "dfrac tfrac cfrac nicefrac",
        r"\binom": "dbinom tbinom",
        r"\emptyset": "varnothing",
        r"\epsilon": "varepsilon",
        r"\phi": "varphi",
        r"\vec": "overrightarrow",
        "≡": "equiv",
        r"\setminus": "backslash smallsetminus",
        "≤": "le leq leqslant leqq",
        "≥": "ge geq geqslant geqq",
        "<": "lt",
        ">": "gt",
        "≠": "ne neq",
        "≈": "approx simeq",
        "±": "pm",
        "∓": "mp",
        "*": "times cdot ast",
        "/": "div",
        ":": "colon",
        "∈": "in",
        "∪": "cup bigcup",
        "∠": "angle measuredangle",
        "°": "degree textdegree textcirc",
        "'": "prime",
        "%": "percent",
        "|": "vert lvert rvert mid",
        "...": "dots ldots cdots",
        "⟨": "langle",
        "⟩": "rangle",
        "⌊": "lfloor",
        "⌋": "rfloor",
        "⌈": "lceil",
        "⌉": "rceil",
        r"\{": "lbrace",
        r"\}": "rbrace",
        "[": "lbrack",
        "]": "rbrack",
        " or ": "lor vee",
        " and ": "land wedge",
        " for all ": "forall",
        " angstrom": "AA",
    }.items()
    for name in names.split()
}
_FONT = re.compile(
    r"\\(text(?:rm|normal|bf|it|sf|tt|up)?|mbox|mathrm|operatorname|math(?:bf|it|sf|tt)|boldsymbol|bm|underline"
    r"|boxed|fbox|emph) ?(?=\{)"
)
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ]+")
_BEFORE_UNICODE = (
    (_SUPERSCRIPTS, r"^{\g<0>}"),
    (re.compile("[₀-₉ₙ]+"), r"_{\g<0>}"),
    (re.compile("[¼-¾⅐-⅞]"), r" \g<0>"),
    (re.compile("[º˚]"), "°"),
    (re.compile("[①-⑨]"), r"\g<0>, "),
    (re.compile("[ℝℤℕℚ]"), r"\\mathbb{\g<0>}"),
)
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\s+", " "),
        (r"\^ ?(?:\{ ?(?:\\circ|°|∘) ?\}|\\circ|°|∘)|(?<=\d) ?\\circ\b", "°"),
        (r"\^ ?\{ ?('+) ?\}|\^('+)", r"\1\2"),
        (r"\\mathbb ?\{? ?([A-Z])(?: ?\})?", r"\\mathbb{\1}"),
        (r"\b(?:np|math)\.(?=[a-z])", ""),
        (r"\\pmod ?\{? ?(\w+) ?\}?|\( ?\\?b?mod (\w+) ?\)|\\b?mod ?\{?(\w+)\}?", r" mod \1\2\3"),
        (r"\{ ?(or|and) ?\}", r" \1 "),
        (r"\{ ?\}(?= ?[°^])", ""),
        (r"≡(?!.*mod)", "="),
        (r"(?<![A-Za-z])\\?(arc)?tg\b", r"\\\1tan"),
        (r"(?<![A-Za-z])\\?ctg\b", r"\\cot"),
        (r"<=", "≤"),
        (r">=", "≥"),
        (r"\+/-", "±"),
        (r"(?<=[\w)]) ?\*\* ?(?=[\w(-])", "^"),
        (r"(?<=\d) ?x ?(?=10\^)", "*"),
        (r"(?<=\d)\{,\}(?=\d{3}(?!\d))", ""),
        (r"(?<=\d)\{[,.]\}(?=\d)", "."),
        (r"(?<![\d.^_])(?<!frac )\d{1,3}(?: \d{3})+(?![\d/])", lambda match: match[0].replace(" ", "")),
        (rf"(?<=\d)(?: {UPRIGHT})?(?:st|nd|rd|th)\b|(?<=\d) ?\^ ?\{{ ?{UPRIGHT}?(?:st|nd|rd|th) ?\}}", ""),
        (r"(?<=\d) [eE] (?=\d)", "e"),
        (r"^ ?\]([^][]+)\[ ?$", r"(\1)"),
        (r"\bC\(([^(),]+),([^(),]+)\)(?<!C\(x,y\))(?<!C\(x, y\))", r"\\binom{\1}{\2}"),
        (r"\bC_(?:\{(?![012]\})(\w+)\}|([3-9mn]))\^(?:\{(\w+)\}|(\w))", r"\\binom{\1\2}{\3\4}"),
        (rf"\\frac\{{ ?{UPRIGHT}?d ?(\\?[A-Za-z]+) ?\}}\{{ ?{UPRIGHT}?d ?([a-z]) ?\}}", r"\1_{d\2}"),
        (r"(?<![\\A-Za-z])(?:[Ii]nfinity|inf|oo)\b", r"\\infty"),
        (r"(?<![\\A-Za-z])(sqrt|pi|(?:arc)?(?:sin|cos|tan)h?|cot|csc|ln|log|exp|theta)(?![A-Za-z])", r"\\\1"),
        (r"\b(abs|floor|ceil|sec|max|min|gcd|lcm)(?<!\\...) ?(?=\()", r"\\\1"),
        (r"\{([^{}]+)\\over(?![a-z])([^{}]+)\}", r"\\frac{\1}{\2}"),
        (r"\{([^{}]+)\\choose(?![a-z])([^{}]+)\}", r"\\binom{\1}{\2}"),
        (r"\\(?:begin|end)\{(?:aligned|align\*?|gathered|equation\*?)\}|&(?= ?=)", ""),
    )
)
# What a string escape leaves of \frac, \boxed, \text and the like when their backslash was not doubled.
_LOST_BACKSLASH = re.compile(r"\f(?=rac)|\x08(?=[a-z])|\t(?=ext|imes|heta|an\b|frac)|\r(?=ight|ho\b|floor|ceil)")
# Some published golds lost their spaces, as in \sinx, and half of each \\ in a matrix.
_GLUED = re.compile(r"(pi|sin|cos|tan|cot|sec|csc|ln|log)([a-gi-z])")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_BRACKET = re.compile(r"\\begin\b|\\end\b|[(\[{⟨⌊⌈]|([)\]}⟩⌋⌉])")
_THOUSANDS = re.compile(r"(?<![\d.])(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!\d|,\d)")


def closing_brace(text: str, opening: int) -> int | None:
    """Find the brace that closes the one at `opening`."""
    depth = 0
    for match in _BRACE.finditer(text, opening):
        depth += (match[0] == "{") - (match[0] == "}")
        if depth == 0:
            return match.start()
    return None


def normalise(text: str) -> str:
    """Drop what only changes the look of an answer, and spell each sign in one way."""
    text = _LOST_BACKSLASH.sub(lambda match: repr(match[0])[1:-1].replace("x0c", "f").replace("x08", "b"), text)
    if not text.isascii():
        for pattern, replacement in _BEFORE_UNICODE:
            text = pattern.sub(replacement, text)
        text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"(?<=\d),\\! ?(?=\d)", "", text)
    text = re.sub(r"\\(?:left|right)\.|\\(?:text)?color\{\w+\}|\\(?:[hv]space|phantom)\{[^{}]*\}", "", text)
    text = re.sub(r"\\([A-Za-z]+|.)", _spell_command, text, flags=re.DOTALL).translate(_SIGNS)
    text = re.sub(r"^\s*(\*\*|__|`)(.+?)\1", r"\2", _unwrap_fonts(text))
    for pattern, rewrite in _REWRITES:
        text = pattern.sub(rewrite, text)
    return trim(text)


def trim(text: str) -> str:
    """Remove the spaces and the punctuation of the sentence around an answer."""
    text = text.strip(" ,;").rstrip(UPRIGHT)
    return text if text.endswith("...") else text.rstrip(". ")


def _spell_command(match: re.Match[str]) -> str:
    name = match[1]
    if name in ("(", ")", "[", "]", "!", "$"):
        return ""
    if name in (",", ";", ":", " ", "\n"):
        return " "
    if glued := _GLUED.fullmatch(name):
        return f"\\{glued[1]} {glued[2]}"
    return name if name == "%" else _COMMANDS.get(name, match[0])


def _unwrap_fonts(text: str) -> str:
    while (match := _FONT.search(text)) and (end := closing_brace(text, match.end())) is not None:
        inner = text[match.end() + 1 : end]
        if match[1].startswith(("text", "mbox", "mathrm")):
            symbol = re.match(
                r"\s*(?![ei]\b|or|of|is|[Nn][Oo]|to|if|pi|ln)[A-Za-z]{1,2}(?![A-Za-z])(?! [A-Za-z]{3})", inner
            )
            inner = UPRIGHT + inner.strip() if symbol else inner
        padding = "" if re.fullmatch(r"[\d.,]+", inner) else " "
        text = text[: match.start()] + padding + inner + padding + text[end + 1 :]
    return text


def _depths(text: str) -> Iterator[tuple[int, int]]:
    """Yield the position of each bracket and the depth after it. Any bracket closes any other, as in [0, 1)."""
    depth = 0
    for match in _BRACKET.finditer(text):
        depth += -1 if match[1] or match[0] == r"\end" else 1
        yield match.start(), depth


def split(text: str, separator: str) -> list[str]:
    """Split outside all brackets. The parts are at the even places of the result and the separators between them."""
    parts, start, depth = [], 0, 0
    brackets = _depths(text)
    upcoming = next(brackets, None)
    for match in re.finditer(separator, text):
        while upcoming and upcoming[0] < match.start():
            depth, upcoming = upcoming[1], next(brackets, None)
        if depth == 0:
            parts += [text[start : match.start()].strip(), match[0].strip()]
            start = match.end()
    return [*parts, text[start:].strip()]


def unbracket(text: str) -> tuple[str, str] | None:
    """Return the two brackets and their contents, if one pair encloses the whole text."""
    match = re.fullmatch(r"(\\\{|[(\[{⟨])(.*?)(\\\}|[)\]}⟩])", text)
    if match and next((at for at, depth in _depths(text) if depth == 0), None) == len(text) - 1:
        return match[1][-1] + match[3][-1], match[2].strip()
    return None


def join_thousands(text: str) -> str:
    """Turn 1,000 into 1000, except in brackets, where (1,100) is a pair."""

    def join(match: re.Match[str]) -> str:
        before = text[: match.start()]
        opened = sum(map(before.count, ("(", "[", "⟨", r"\{"))) - sum(map(before.count, (")", "]", "⟩", r"\}")))
        return match[0] if opened > 0 and ", " not in text else match[0].replace(",", "")

    return _THOUSANDS.sub(join, text)
