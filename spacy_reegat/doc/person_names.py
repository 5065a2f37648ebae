"""Whether one person's name can be a short form of another."""

from .spelling import Name

_GENERATIONS = frozenset(["jr", "sr", "junior", "senior", "ii", "iii", "iv"])
_TABLE = """
abraham abe; albert bert al; alexander sandy sasha; alfred fred alf; andrew andy drew;
anthony tony; antonio tony; arthur art; barbara babs; benjamin benny; bernadette bernie;
bernard bernie; catherine cathy kate katie; charles chuck charlie; christopher kit;
cynthia cindy; daniel danny; david dave davy; deborah debbie; donald donnie; dorothy dot dottie;
edward ed eddie ted teddy ned; elizabeth liz lizzie beth betty betsy; eugene gene;
frances fran; francis frank; frederick freddie; gabrielle gabby; gerald gerry jerry;
harold hal harry; henry harry hank; jacob jake; jacqueline jackie; james jim jimmy jamie;
jennifer jenny; jerome jerry; john jack johnny; joseph joe joey; judith judy;
katherine kate katie kathy; kathleen kathy; kenneth kenny; lawrence larry; laurence larry;
leonard lenny; margaret maggie meg peggy; martin marty; michael mike mick mickey;
nathaniel nate; nicholas nick nicky; nicolas nick; patricia patty trish; patrick paddy;
peter pete; philip phillip; randall randy; rebecca becky; richard dick rick ricky richie;
robert bob bobby robbie; ronald ronnie; samuel sammy; stephen steve steven; steven steve;
susan sue susie; terence terry; theodore ted teddy; thomas tom tommy; victoria vicky;
walter wally; william bill billy willie willy; zachary zack
"""
_ENTRIES = [entry.split() for entry in _TABLE.split(";")]
FORMAL_NAMES = {
    short: {entry[0] for entry in _ENTRIES if short in entry[1:]}
    for entry in _ENTRIES
    for short in entry[1:]
}
"""The given names that a nickname can stand for."""


def person_fit(short: Name, full: Name) -> int:
    """3 if `short` ends as `full` does, 2 if it is only given names, 1 for a nickname, else 0."""
    suffixes = [name[-1] if name[-1] in _GENERATIONS else "" for name in (short, full)]
    if suffixes[0] != suffixes[1] and (suffixes[0] or len(short) > 1 and short == full[:-1]):
        return 0
    short, full = (name[:-1] if suffix else name for name, suffix in zip((short, full), suffixes))
    if not short or not full:
        return 0
    if short[-1] not in full:
        return int(len(short) == 1 < len(full) and full[0] in FORMAL_NAMES.get(short[0], ()))
    if len(short) > 1 and short != full[-len(short) :] and not _same_given(short[0], full[0]):
        return 0
    rest = iter(full)
    if not all(any(_same_given(word, other) for other in rest) for word in short[:-1]):
        return 0
    if len(short) == 2 and len(short[0]) == 1 and short[0] != full[0][0]:
        return 0  # W. Bush's initial is a middle one
    if short[-1] not in rest:
        return 0
    return 3 if short[-1] == full[-1] else 2


def _same_given(short: str, full: str) -> bool:
    if short == full or full in FORMAL_NAMES.get(short, ()):
        return True
    if short in FORMAL_NAMES.get(full, ()):
        return True
    if min(len(short), len(full)) == 1:
        return short[0] == full[0]
    return len(short) > 2 and full.startswith(short) and len(full) > len(short) + 1
