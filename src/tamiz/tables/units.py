"""Units and currencies, in cells and in headings."""

import re
import unicodedata

import pandas as pd

from tamiz.tables.numbers import NUMBER, with_plain_signs

PERCENT = "%"
# A workbook keeps a cell that shows 30% as 0.3.
FRACTION = "fraction shown as %"

_LONGEST_UNIT = 20
_SPACE = "[ \xa0\u202f\u2009]*"
_SIGN = "$£¥\u20a0-\u20bf"
_MONEY = rf"[A-Z]{{0,3}}[{_SIGN}]|%|USD|EUR|GBP|CHF|CLP|ARS|BRL|MXN|COP|INR|R[sp]\.?|S/\.?|kr\.?"
# Any sign or letter opens a unit. Classes such as \pL would take long to compile.
_AFTER = r"/?[^\x00-#&-@\[-`{-\xa2−–±×\x{2009}\x{202f}](?:[^,;:()<>=+&]|\(\+\))*|\x22"
_DIGITS = "[<>≤≥]?=? ?[-+−–]?[.,]?[0-9](?:[0-9.,'\u2019 \xa0\u202f]*[0-9])?(?:[eE][-+]?[0-9]+)?"
_QUANTITY = rf"^([-+−–(]?)({_MONEY})?{_SPACE}({_DIGITS})({_SPACE}(?:{_AFTER}))?(\)?)$"
_SYMBOL = r"(?:[kcdmμunM]?(?:g|m|l|L|t|s|mol|eq|S|Pa|W|J|N)|ha|h|ft|in|lb|oz|ac|bu|qq|yr|pp[mb])"
_POWER = rf"(?:100)?{_SYMBOL}[23]?"


def split_units(texts: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Cells without the unit or currency round their number, and that unit, or ""."""
    bare = with_plain_signs(texts.str.replace(_QUANTITY, r"\1\3\5", regex=True))
    units = texts.str.replace(_QUANTITY, r"\2\4", regex=True).str.strip()
    fits = bare.str.fullmatch(NUMBER) & texts.str.fullmatch(_QUANTITY)
    fits &= units.str.len() <= _LONGEST_UNIT
    return bare.where(fits, texts), units.where(fits, "")


def standard_unit(unit: str) -> str:
    """One spelling for m2 and m², for Kg and kg, and for kg ha-1 and kg/ha."""
    text = unicodedata.normalize("NFKC", unit.replace("º", "°")).replace("−", "-")
    text = re.sub(r"[ ·*.]+([^\W\d]+)\^?-(\d)", r"/\1\2", text.strip("()[] "))
    text = re.sub(r"[\s^.]|(?<=[^\W\d])1(?!\d)|(?<=[^\W\d]{2})s$", "", text)
    # Case matters only where it tells mega from milli.
    return re.sub(r"(M(?=g|W|J|Pa))|.", lambda letter: letter[1] or letter[0].lower(), text)


def looks_like_unit(text: str) -> bool:
    """Whether a heading's cell is more likely a unit than a name."""
    pattern = rf"[(\[].*[)\]]|[%$€£°].?|{_POWER}(?:[/ ]{_POWER}(?:-\d)?)*"
    text = unicodedata.normalize("NFKC", text)
    return not (len(text) == 1 and text.isalpha()) and re.fullmatch(pattern, text) is not None


def heading_allows(heading: str, unit: str) -> bool:
    """Whether a heading such as area_m2 or "area (m²)" ends in this unit, or in none."""

    def words(text: str) -> list[str]:
        return [standard_unit(word) for word in re.findall(r"[^\W_]+|[%$€£]", text)]

    ending = re.search(r"[(\[][^(\[]*[)\]]$|(?<=[ _,/])[^ _,/]+$", heading)
    if not ending or not (looks_like_unit(ending[0]) or ending[0] in ("m", "g", "t")):
        return True
    own = words(unit)
    return standard_unit(ending[0]) == standard_unit(unit) or words(heading)[-len(own) :] == own
