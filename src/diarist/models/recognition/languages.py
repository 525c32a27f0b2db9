"""The languages that can be transcribed, by code and by English name."""

from __future__ import annotations

import re
from difflib import get_close_matches

from diarist.core.errors import OptionError

# Whisper's code, the name, then other names and codes that people and browsers use.
_TABLE = """
    af Afrikaans; am Amharic; ar Arabic; as Assamese; az Azerbaijani; ba Bashkir; be Belarusian;
    bg Bulgarian; bn Bengali, Bangla; bo Tibetan; br Breton; bs Bosnian; ca Catalan, Valencian;
    cs Czech; cy Welsh; da Danish; de German; el Greek; en English; es Spanish, Castilian;
    et Estonian; eu Basque; fa Persian, Farsi; fi Finnish; fo Faroese; fr French; gl Galician;
    gu Gujarati; ha Hausa; haw Hawaiian; he Hebrew, iw; hi Hindi; hr Croatian;
    ht Haitian Creole, Haitian; hu Hungarian; hy Armenian; id Indonesian; is Icelandic; it Italian;
    ja Japanese; jw Javanese, jv; ka Georgian; kk Kazakh; km Khmer; kn Kannada; ko Korean; la Latin;
    lb Luxembourgish; ln Lingala; lo Lao; lt Lithuanian; lv Latvian; mg Malagasy; mi Maori;
    mk Macedonian; ml Malayalam; mn Mongolian; mr Marathi; ms Malay; mt Maltese;
    my Burmese, Myanmar; ne Nepali; nl Dutch, Flemish; nn Nynorsk; no Norwegian, nb; oc Occitan;
    pa Punjabi, Panjabi; pl Polish; ps Pashto; pt Portuguese; ro Romanian, Moldovan; ru Russian;
    sa Sanskrit; sd Sindhi; si Sinhala, Sinhalese; sk Slovak; sl Slovenian, Slovene; sn Shona;
    so Somali; sq Albanian; sr Serbian; su Sundanese; sv Swedish; sw Swahili; ta Tamil; te Telugu;
    tg Tajik; th Thai; tk Turkmen; tl Tagalog, Filipino, fil; tr Turkish; tt Tatar; uk Ukrainian;
    ur Urdu; uz Uzbek; vi Vietnamese; yi Yiddish; yo Yoruba; yue Cantonese; zh Chinese, Mandarin
"""
_ENTRIES = [entry.split(maxsplit=1) for entry in _TABLE.split(";")]
NAMES = {code: names.split(", ")[0] for code, names in _ENTRIES}
_CODES = {name.lower(): code for code, names in _ENTRIES for name in (code, *names.split(", "))}


def check_language(text: str) -> str:
    """The code of a language, given as a code, a locale or its English name.

    >>> [check_language(text) for text in ("en", "pt-BR", "de_DE.UTF-8", " FRENCH ")]
    ['en', 'pt', 'de', 'fr']
    """
    typed = " ".join(str(text).lower().split())
    if code := _CODES.get(typed) or _CODES.get(re.split(r"[-_]| ?\(", typed)[0]):
        return code
    close = get_close_matches(typed, [name for name in _CODES if len(name) > 3], 1, 0.75)
    advice = f"did you mean {close[0].title()}?" if close else "leave it out to have it detected"
    raise OptionError(
        f"unknown language {text!r}: give a code such as en or a name such as English; {advice}"
    )
