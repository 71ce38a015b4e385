"""Separate a quantity's unit from its number, and relate two units."""

import re
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from caspo.grading.notation import UPRIGHT
from caspo.grading.words import CHANGES_MEANING, is_word

# Each row is one dimension; each unit is its size and then its spellings.
_TABLE = {
    "length": "1 m meter metre; 1e-2 cm centimeter centimetre; 1e-3 mm millimeter millimetre; "
    "1e3 km kilometer kilometre; 1e-6 um micrometer micron; 1e-9 nm nanometer; 1e-10 angstrom; 0.0254 in inch inches; "
    "0.3048 ft foot feet; 0.9144 yd yard; 1609.344 mi mile",
    "mass": "1 g gram; 1e3 kg kilogram; 1e-3 mg milligram; 1e-6 ug microgram; "
    "453.59237 lb lbs pound; 28.349523125 oz ounce",
    "time": "1 s sec second; 1e-3 ms millisecond; 1e-6 us microsecond; 1e-9 ns nanosecond; "
    "60 min minute; 3600 h hr hrs hour; 86400 day; 604800 week",
    "calendar": "1 month; 12 yr year",
    "volume": "1 L l liter litre; 1e-3 mL ml milliliter millilitre",
    "dollar": "1 dollar USD; 1e-2 cent",
    "euro": "1 euro EUR",
    "energy": "1 J joule; 1e3 kJ kilojoule; 1e6 MJ; 4.184 cal calorie; 4184 kcal; 1e-7 erg",
    "electronvolt": "1 eV; 1e3 keV; 1e6 MeV; 1e9 GeV",
    "power": "1 W watt; 1e3 kW kilowatt; 1e6 MW; 1e-3 mW",
    "force": "1 N newton; 1e3 kN",
    "pressure": "1 Pa pascal; 1e3 kPa; 1e6 MPa; 101325 atm",
    "frequency": "1 Hz hertz; 1e3 kHz; 1e6 MHz; 1e9 GHz",
    "voltage": "1 V volt; 1e-3 mV; 1e3 kV",
    "current": "1 A amp ampere; 1e-3 mA",
    "resistance": "1 ohm; 1e3 kilohm",
    "amount": "1 mol mole",
    "kelvin": "1 K kelvin",
    "celsius": "1 C celsius",
    "fahrenheit": "1 F fahrenheit",
    "degree": "1 deg degree; 1/60 arcmin arcminute; 1/3600 arcsec arcsecond",
    "radian": "1 rad radian",
    "percent": "1 percent",
    "parsec": "1 pc parsec; 1e3 kpc; 1e6 Mpc",
    "rpm": "1 rpm",
}
_UNITS = {
    name: (dimension, Fraction(unit.split()[0]))
    for dimension, row in _TABLE.items()
    for unit in row.split(";")
    for name in unit.split()[1:]
}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SPELLINGS = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"(?:°|\bdegrees?) *{UPRIGHT}?(?:C|[Cc]elsius)$", " celsius"),
        (rf"(?:°|\bdegrees?) *{UPRIGHT}?(?:F|[Ff]ahrenheit)$", " fahrenheit"),
        (r"(?:%|\bper cent)(?=[ A-Za-z]*$)", " percent "),
        (r"^((?:[^\\°]|\\frac|\\sqrt)*)°(?=[ A-Za-z]*$)", r"\1 degree "),
        (rf"\\mu *{UPRIGHT}([sgAFCLH])\b|\\mu *{UPRIGHT}?(m)\b", rf"{UPRIGHT}u\1\2"),
        (rf"(?<=\d) *{UPRIGHT}?k *\\Omega$", " kilohm"),
        (r"(?<=\d) *\\Omega$", " ohm"),
        (r"(?<=\d) +(?:more|fewer) (?!than|or)(?=[a-z]{3})|(?<=[\d}]) +of (?:the|a) |(?<=\d) *-(?=year)", " "),
        (r"(?<=\d) +times$", " occasions"),
        (rf"(?<=\d) */ *{UPRIGHT}?(?=[a-z]{{3,}}$)", " each "),
        (r"(?<=\d) *[元个人天米度种]$", " units"),
        (r"(?<![A-Za-z])mph\b", " miles/hour"),
        (r"(?<![A-Za-z])(?:kph|kmph)\b", " km/hour"),
        (rf"\\frac\{{ *({UPRIGHT}[^{{}}]+)\}}\{{((?:[^{{}}]|\{{-?\d\}})+)\}}$", r"\1/\2"),
    )
)
_FACTOR = re.compile(rf"[ *.{UPRIGHT}-]*(/?)[ {UPRIGHT}]*([A-Za-z]+) *(?:\^ ?\{{? ?(-?\d) ?\}}?)?\.?")
_FILLERS = {"of", "the", "a", "an", "each", "old", "unit", "units", "total"}
_SURE_SYMBOLS = {"cm", "km", "mm", "kg", "ft", "ml", "mL", "lb", "oz", "hr", "Hz", "eV", "kJ", "yd"}


class Unit(NamedTuple):
    dimensions: frozenset[tuple[str, int]] = frozenset()
    size: Fraction = Fraction(1)
    nouns: frozenset[str] = frozenset()  # what is counted, as in "9 apples"
    scale: int = 1  # as in "6 million"
    doubtful: bool = False  # "3 m" may also be three times m

    def measures(self, dimension: str) -> bool:
        return self.dimensions == {(dimension, 1)}


def known_unit(word: str) -> tuple[str, Fraction] | None:
    if len(word) <= 2 or word in _UNITS:
        return _UNITS.get(word)
    return _UNITS.get(word.lower()) or (_UNITS.get(word.lower().removesuffix("s")) if len(word) > 3 else None)


def split_unit(text: str) -> tuple[str, Unit]:
    """Return the text before the unit and the unit, which is empty if there is none."""
    spelled = text
    for pattern, replacement in _SPELLINGS:
        spelled = pattern.sub(replacement, spelled).strip()
    for match in list(re.finditer(rf"{UPRIGHT}?(?<![A-Za-z\\])([A-Za-z]+)", spelled))[-8:]:
        before, word = spelled[: match.start()], match[1]
        if not re.search(r"(?:[\d})!.]|\\pi) *$", before) or not (unit := _read_unit(spelled[match.start() :])):
            continue
        upright, spaced = match[0].startswith(UPRIGHT), before.endswith(" ")
        if upright or word in _SURE_SYMBOLS or (len(word) > 2 and (spaced or known_unit(word))):
            return before.strip(), unit
        if spaced and re.fullmatch(r"-?[\d.]+(?:e-?\d+| ?\* ?10\^[-{}\d]+)? +", before):
            return before.strip(), unit._replace(doubtful=True)
    return text, Unit()


def _read_unit(text: str) -> Unit | None:
    powers: Counter[str] = Counter()
    size, nouns, scale, sign, pending, at = Fraction(1), set(), 1, 1, 1, 0
    text = re.sub(r" (squared|cubed)$", lambda match: "^2" if match[1] == "squared" else "^3", text)
    while at < len(text):
        if not (match := _FACTOR.match(text, at)):
            return None
        first, at, word = at == 0, match.end(), match[2]
        sign = -1 if match[1] or word == "per" else sign
        if word in ("square", "sq", "cubic"):
            pending = 3 if word == "cubic" else 2
        elif first and word.lower() in SCALES:
            scale = SCALES[word.lower()]
        elif (unit := known_unit(word)) and not (word == "in" and not first and at < len(text)):
            power = sign * pending * int(match[3] or 1)
            powers[unit[0]] += power
            size, pending = size * unit[1] ** power, 1
        elif word.lower() in CHANGES_MEANING or word.lower().removesuffix("s") in SCALES:
            return None
        elif word in _FILLERS or word in ("per", "in", "for", "to", "on"):
            if first and len(word) <= 2:
                return None
        elif is_word(word) or (len(word) > 1 and text.startswith(UPRIGHT)):
            nouns.add(word.lower().removesuffix("s"))
        else:
            return None
    return Unit(frozenset(item for item in powers.items() if item[1]), size, frozenset(nouns), scale)


def conversion(source: Unit, target: Unit) -> Fraction | None:
    """Return the factor from one unit to another, or None if they measure different things.

    A missing unit is taken to be the other one, since the question usually names it.
    """
    if not (source.nouns <= target.nouns or target.nouns <= source.nouns):
        return None
    if source.dimensions == target.dimensions:
        return source.size / target.size
    for bare, other in ((source, target), (target, source)):
        if bare.measures("degree") and (other.measures("celsius") or other.measures("fahrenheit")):
            return Fraction(1)
        if not bare.dimensions and bare.nouns <= other.nouns:
            return Fraction(1)
    return None
