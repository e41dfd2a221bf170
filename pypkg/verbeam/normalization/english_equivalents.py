"""English words that are written in more than one way.

A spelling that is also another word, such as "check" for "cheque", counts only if the two
sound alike.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import product


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_OUR = _any("""arb ard arm behavi cand clam col demean endeav fav ferv flav harb hon hum lab neighb
    od parl ranc rig rum sav savi splend succ tum val vap vig""")
_RE = _any("calib cent fib goit lit lust meag met mit och sab scept sepulch somb spect theat")
_LL = _any("""barrel bevel cancel channel chisel counsel cruel dial dishevel duel enamel equal fuel
    funnel grovel gruel initial jewel label level libel marshal marvel model panel parcel pedal
    pencil pummel quarrel ravel revel rival shovel shrivel signal snorkel spiral stencil swivel
    total towel travel tunnel wool""")
# These have an s on both sides of the Atlantic.
_ALWAYS_ISE = _any("""advert adv appr ar chast circumc comp compr comprom conc dem desp dev disgu
    enterpr exc exerc expert franch improv inc merchand parad prec prem prom repr rev superv surm
    surpr telev treat""")

# Each turns a British spelling into the American one, in all the words that are built on it.
_RULES = (
    (f"({_OUR})our", r"\1or"),
    (rf"({_RE})re(?=s?$|'s$|piece|board|glass)", r"\1er"),
    (rf"({_RE})r(?=ed$|ing$)", r"\1er"),
    (r"manoeuvre?", "maneuver"),
    (rf"({_LL})l(?=ed|ing|er|or|ous|ist|est|en$)", r"\1"),
    (
        rf"^(?!(?:un|re|dis|dis?en|en|ill|im)?{_ALWAYS_ISE}is(?:e|ing|ab))(\w{{2,}}[^\Waouw])is"
        r"(?=(?:e[drs]?|ers|ing|ingly|able|ations?|ational|ement)(?:'s)?$)",
        r"\1iz",
    ),
    (r"(anal|catal|paral|hydrol)ys(?=e[drs]?$|ers$|ing$)", r"\1yz"),
    (r"(def|off|lic|pret)enc(?=e|ing)", r"\1ens"),
    (r"(anal|catal|dial)ogu(?:e(?=s?$)|(?=ed$|ing$))", r"\1og"),
    (r"^(enrol|fulfil|instal|instil|distil|enthral|appal)(?=s?$|ment)", r"\1l"),
    (r"^((?:un)?skil|wil)(?=ful)", r"\1l"),
    (r"(judg|acknowledg|abridg)ement", r"\1ment"),
    (r"^(an|leuk|isch|septic)ae(?=mi|sth)", r"\1e"),
    (
        r"(^h(?=aem)|^p(?=aedi|aedo)|orthop|encyclop|gyn|medi(?=aev)|^c(?=aes[ai]r?[eu])|pal)ae",
        r"\1e",
    ),
    (r"(^(?=oest|oeso|oede)|^f(?=oet)|diarrh|^c(?=oeli)|hom(?=oeo))oe", r"\1e"),
    (r"(^f(?=aec)|^c(?=aec)|^(?=aetio))ae", r"\1e"),
    (r"(pn|orrh)oe(?=a)", r"\1e"),
    (r"^(m|sm)ould", r"\1old"),
    (r"^grey(?!hound)", "gray"),
    (r"^plough", "plow"),
    (r"^sceptic", "skeptic"),
    (r"sulph", "sulf"),
    (r"^practis(?=e|ing)", "practic"),
    (r"(gram)me(?=s?$)", r"\1"),
    (r"^(focus|bias)s(?=e[ds]$|ing$)", r"\1"),
)

# Each also takes an s.
_NOUNS = """adviser advisor, aeroplane airplane, artefact artifact, axe ax, cheque check,
    chequebook checkbook, cypher cipher, disc disk, doughnut donut, draught draft, enquire inquire,
    gaol jail, kerb curb, moustache mustache, omelette omelet, pyjama pajama, tyre tire,
    whisky whiskey, yoghurt yogurt"""
_WORDS = """afterwards afterward, ageing aging, aluminium aluminum,
    backwards backward, burnt burned, chilli chili, cosy cozy, dreamt dreamed, enquired inquired,
    enquiries inquiries, enquiring inquiring, enquiry inquiry, jewellery jewelry, leant leaned,
    leapt leaped, learnt learned, likeable likable, sizeable sizable, smelt smelled,
    speciality specialty, spelt spelled, spilt spilled, spoilt spoiled, storey story,
    storeys stories, towards toward, worshipped worshiped"""

# Each is also written as one word, and may take an s.
_COMPOUNDS = """air line, back end, back up, bed room, block chain, brain storm, break down,
    business man, call back, cash flow, cell phone, check list, check out, check up, child care,
    class room, co author, co founder, co operate, co operation, co operative, co ordinate,
    co ordination, co ordinator, co worker, cyber security, data base, data center, data set,
    day care, down time, e book, e commerce, e mail, e mailed, e mailing, end point, file name,
    follow up, for ever, front end, good bye, good night, hard ware, head count, head wind,
    health care, home page, home work, key word, lay off, life cycle, life style, life time, log in,
    market place, mind set, multi year, non profit, non stop, note book, off line,
    on board, on boarding, on going, on line, on site, pay roll, pick up,
    post code, pre order, pre tax, re enter, re open, road map, roll out, school house, set up,
    share holder, sign up, skill set, slow down, smart phone, soft ware, spread sheet, stake holder,
    start up, tail wind, take away, time frame, time line, to day, to morrow, to night,
    touch screen, trade off, turn around, up front, user name, voice mail, web page, web site,
    week end, well being, wi fi, work day, work flow, work force, work load, work place, world wide,
    zip code"""

_PHRASES = """all right, alright; any more, anymore; any time, anytime; per cent, percent;
    okay, ok, o k; until, til; till, til; because, cuz; them, em;
    going to, gonna; want to, wanna; got to, gotta; kind of, kinda; sort of, sorta; out of, outta;
    let me, lemme; give me, gimme; don't know, do not know, dunno; come on, c'mon; you all, y'all;
    can not, cannot, can't; will not, won't; shall not, shan't; let us, let's; i am, i'm;
    ain't, am not; ain't, is not; ain't, are not; madam, ma'am"""

_ASKING = "that there here what who where when why how"
_PERSONS = "i you he she it we they"
_NEGATED = "is are was were do does did has have had could should would must might need"
# An ending, what it may stand for, and the words that take it. A noun's 's may be a possessive.
_CONTRACTIONS = (
    ("n't", "not", _NEGATED),
    ("'s", "is has", f"he she it {_ASKING} everyone everybody someone somebody nobody nothing"),
    ("'re", "are", "you we they there what who"),
    ("'ve", "have", "i you we they who could should would must might"),
    ("'ll", "will shall", f"{_PERSONS} {_ASKING} this"),
    ("'d", "would had", f"{_PERSONS} that there who"),
    ("'d", "did", "what where why how"),
)


@lru_cache(maxsize=1 << 16)
def respelled(word: str) -> str:
    """One spelling for a word in lower case and its regular variants."""
    for pattern, american in _RULES:
        word = re.sub(pattern, american, word)
    return word


def groups() -> Iterator[list[str]]:
    """The forms that no rule of spelling relates, in lower case and without hyphens."""
    yield from map(str.split, _WORDS.split(","))
    yield from (group.split(",") for group in _PHRASES.split(";"))
    for plural in "", "s":
        for pair in _NOUNS.split(","):
            yield [word + plural for word in pair.split()]
        for compound in _COMPOUNDS.split(","):
            yield [compound + plural, "".join(compound.split()) + plural]
    for ending, meanings, hosts in _CONTRACTIONS:
        for host, meaning in product(hosts.split(), meanings.split()):
            yield [host + ending, f"{host} {meaning}"]
            if meaning in _NEGATED.split():
                yield [f"{host}{ending} not", f"{host} {meaning}n't"]
