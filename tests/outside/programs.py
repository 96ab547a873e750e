"""Random Python programs, most of which run."""

import random

# `<kind>` stands for an expression of that kind.
GRAMMAR = {
    "int": """
        0 ¦ 1 ¦ 2 ¦ 3 ¦ 7 ¦ 10 ¦ 255 ¦ -1 ¦ -4 ¦ 1_000 ¦ 0x_fF ¦ 0o17 ¦ 0b101 ¦ 00 ¦ 9007199254740993 ¦ 10**20 ¦ True ¦ n ¦ n
        ¦¦ (<int> + <int>) ¦ <int> - <int> * <int> ¦ (<int> // <int>) ¦ <int> % <int> ¦ (<int>) ** <small> ¦ -<int> ¦ ~<int> ¦ +<int>
        ¦ (<int> << <small>) ¦ (<int> >> <small>) ¦ (<int> & <int> | <int> ^ <int>) ¦ abs(<int>) ¦ round(<float>) ¦ int(<float>)
        ¦ round(<int>, <index>) ¦ len(<sequence>) ¦ len(<dict>) ¦ len(<set>) ¦ sum(<ints>) ¦ sum(<ints>, <int>) ¦ min(<int>, <int>)
        ¦ max(<ints>, default=<int>) ¦ <ints>[<index>] ¦ <ints>.count(<int>) ¦ <ints>.index(<small>) ¦ <str>.find(<str>)
        ¦ <str>.rfind(<str>) ¦ <str>.count(<str>) ¦ int(str(<int>)) ¦ int(<str>) ¦ math.floor(<number>) ¦ math.ceil(<number>)
        ¦ math.gcd(<int>, <int>) ¦ math.lcm(<int>, <small>) ¦ math.isqrt(<int>) ¦ math.factorial(<small>) ¦ math.prod(<ints>)
        ¦ (<int> if <bool> else <int>) ¦ <range>[<index>] ¦ (<int> and <int> or <int>) ¦ pow(<int>, <small>)
        ¦ ord(<str>) ¦ (lambda i, j=<int>: i * j - n)(<int>) ¦ (lambda *i, j=1, **k: len(i) + j + len(k))(*<ints>, **<dict>) ¦ globals()['n']
    """,
    "small": "0 ¦ 1 ¦ 2 ¦ 3 ¦ 5 ¦¦ 4",
    "index": "0 ¦ 0 ¦ 1 ¦ -1 ¦ -1 ¦ 2 ¦ -2 ¦¦ -3 ¦ 9",
    "slice": ": ¦ ::-1 ¦ <index>: ¦ :<index> ¦¦ <index>:<index> ¦ <index>:<index>:<index> ¦ ::<index> ¦ None:<index>:-2",
    "float": """
        0.5 ¦ 1.5 ¦ 2.5 ¦ -0.5 ¦ .1 ¦ 3. ¦ 1e-5 ¦ 1E16 ¦ 2.675 ¦ 1_2.5e+1 ¦ 0.0 ¦ -0.0 ¦ 1234567.891 ¦ 0.000125 ¦ 1e300 ¦ math.pi ¦ 25.0
        ¦¦ (<number> / <number>) ¦ <int> / <int> ¦ (<float> + <number>) ¦ <float> * <number> - <number> ¦ (<float> // <number>)
        ¦ (<number> % <float>) ¦ (<number>) ** <index> ¦ abs(<number>) ** 0.5 ¦ -2.0 ** -<small> ¦ round(<float>, <index>)
        ¦ round(<float>, <small>) ¦ float(<int>) ¦ float(str(<float>)) ¦ float(<str>) ¦ abs(<float>) ¦ max(<float>, <number>)
        ¦ math.sqrt(<number>) ¦ math.log(<number>) ¦ math.log(<number>, <small>) ¦ math.log2(<number>) ¦ math.log10(<number>)
        ¦ math.exp(<index>) ¦ math.cos(<number>) ¦ math.pow(<number>, <index>) ¦ math.fmod(<number>, <number>)
        ¦ math.radians(<number>) ¦ math.degrees(<number>) ¦ math.atan2(<number>, <number>) ¦ -math.inf ¦ (<float> - math.inf + math.inf)
    """,
    "number": "<int> ¦ <float> ¦¦ <int> ¦ <float>",
    "bool": """
        True ¦ False ¦¦ (<number> < <number> <= <number>) ¦ (<any> == <any>) ¦ (<number> != <number>) ¦ (not <any>) ¦ (<str> >= <str>)
        ¦ (<ints> < <ints>) ¦ (<int> in <ints>) ¦ (<str> not in <str>) ¦ (<any> is None) ¦ (<key> in <dict>) ¦ bool(<any>)
        ¦ (not <int> == <int> or <bool> and <bool>) ¦ <str>.startswith(<str>) ¦ <str>.endswith((<str>, <str>)) ¦ <str>.isdigit()
        ¦ any(<ints>) ¦ all(i > <index> for i in <ints>) ¦ (<set> <= <set>) ¦ (<set> == <set>) ¦ (<bool> & <bool>) ¦ (<int> in <range>)
        ¦ isinstance(<any>, (int, str)) ¦ isinstance(<any>, list)
    """,
    "str": r"""
        '' ¦ 'a' ¦ "b" ¦ 'a,b,,c' ¦ ' x  y ' ¦ "it's" ¦ 'é中' ¦ '\n\t\\\x41\u00e9\101\q' ¦ r'\n\'' ¦ '''a"b''' ¦ ('a' "b") ¦ u'1_0' ¦ '-1.5' ¦ s
        ¦ 'hello wORLD' ¦ '/a/b' ¦ '\u200b\x7f'
        ¦¦ (<str> + <str>) ¦ (<str> * <index>) ¦ <str>[<slice>] ¦ <str>[<index>] ¦ str(<any>) ¦ repr(<any>) ¦ <str>.upper() ¦ <str>.lower()
        ¦ <str>.title() ¦ <str>.capitalize() ¦ <str>.strip() ¦ <str>.lstrip(<str>) ¦ <str>.rstrip(<str>) ¦ <str>.replace(<str>, <str>)
        ¦ <str>.replace(<str>, <str>, <index>) ¦ <str>.join(<strs>) ¦ <str>.zfill(<small>) ¦ <str>.rjust(<small>, '*') ¦ <str>.ljust(<small>)
        ¦ <str>.removeprefix(<str>) ¦ <str>.removesuffix(<str>) ¦ os.path.join(<str>, <str>) ¦ os.path.basename(<str>) ¦ os.path.dirname(<str>)
        ¦ format(<int>, '<int_spec>') ¦ format(<number>, '<float_spec>') ¦ format(<float>, '<float_spec>') ¦ format(<str>, '<pad><precision>')
        ¦ f'{n:<int_spec>}{{}}{s!r:<pad>}' ¦ f"{n / 7:<float_spec>} {a[0]!s} {n = } {d=}" ¦ F'{n:{n % 9}d}' 'x' ¦ rf'\{s!a}{n, n}{n != 1}'
        ¦ '{} {!r:<pad>} {k:<float_spec>}'.format(<any>, <any>, k=<number>) ¦ '{1}{0[0]}{{{1:{2}}'.format(<ints>, <int>, <small>)
        ¦ ('%<percent><int_kind>' % (<int>,)) ¦ ('%<percent><float_kind>%%' % (<number>,)) ¦ ('%s %<percent>r' % (<any>, <any>))
        ¦ ('%(k)s' % dict(k=<any>)) ¦ ('%s' % (<any>)) ¦ ('%d' % (<float>)) ¦ chr(97 + <index>)
    """,
    "pad": " ¦  ¦ 8 ¦ >6 ¦ *^9 ¦ é<5 ¦¦ 04",
    "sign": " ¦  ¦ + ¦¦ -",
    "precision": " ¦ .0 ¦ .1 ¦ .2 ¦ .3 ¦¦ .17",
    "width": " ¦ 7 ¦ 08 ¦ 012 ¦ , ¦ 09, ¦¦ 010_",
    "int_spec": "<sign><width> ¦ <sign><width>d ¦ <sign>#<width>x ¦ 0=<sign><width>b ¦ ^<width>X ¦ <<width> ¦¦ #o",
    "float_spec": "<sign><width><precision><float_kind> ¦ <width><precision> ¦ _><sign><width><precision>% ¦¦ <precision><float_kind>",
    "percent": "<precision> ¦ 6<precision> ¦ -6 ¦ +08<precision> ¦¦ -04",
    "int_kind": "d ¦ i ¦ x ¦¦ o",
    "float_kind": "f ¦ e ¦ g ¦¦ G ¦ E",
    "range": "range(<small>) ¦ range(<index>, <small>) ¦¦ range(<small>, <index>, <index>) ¦ <range>[<slice>]",
    "ints": """
        [] ¦ [3, 1, 2] ¦ [0, 5, 5, -1,] ¦ a ¦ a ¦ b
        ¦¦ [<int>, <int>, *<ints>] ¦ (<ints> + <ints>) ¦ (<index> * <ints>) ¦ <ints>[<slice>] ¦ list(<range>) ¦ sorted(<ints>) ¦ sorted(<set>)
        ¦ sorted(<ints>, key=abs, reverse=<bool>) ¦ list(reversed(<ints>)) ¦ [n * <int> for n in <ints> if n != <small>] ¦ <ints>.copy()
        ¦ [i + j for i in <range> for j in range(i) if j if <bool>] ¦ [i * v for i, v in enumerate(<ints>, <small>)] ¦ list(divmod(<int>, <int>))
        ¦ sorted(<ints>, key=lambda n: <int>) ¦ [f() for f in [lambda: n for n in <ints>]] ¦ sum(([i] for i in <ints>), [])
    """,
    "strs": """
        ['a', 'b'] ¦ [] ¦¦ <str>.split() ¦ <str>.split(<str>) ¦ <str>.rsplit(',', <index>) ¦ <str>.split(maxsplit=<index>) ¦ list(<str>)
        ¦ <str>.rsplit(None, <small>) ¦ <str>.partition(<str>) ¦ <str>.rpartition(<str>) ¦ sorted(<strs>, key=len) ¦ [str(i) for i in <dict>]
    """,
    "key": "'a' ¦ 'b' ¦ 'k' ¦¦ 1 ¦ 2.0 ¦ (1, 'a') ¦ True",
    "set": "set() ¦ {1, 2, 1.0} ¦¦ set(<ints>) ¦ {i % 3 for i in <ints>} ¦ (<set> | <set> - <set>) ¦ (<set> ^ <set> & <set>) ¦ <set>.union(<ints>)",
    "dict": """
        {} ¦ d ¦ d ¦ dict(a=1, b=[2]) ¦¦ {<key>: <any>, <key>: <any>} ¦ dict(<dict>, k=<any>) ¦ {**<dict>, <key>: <any>} ¦ (<dict> | <dict>)
        ¦ dict(zip(<strs>, <ints>)) ¦ {str(k): [v] for k, v in <dict>.items()} ¦ dict(**<dict>, z=0) ¦ <dict>.copy() ¦ copy.deepcopy(<dict>)
    """,
    "sequence": """
        <str> ¦ <ints> ¦ () ¦¦ <strs> ¦ (<any>,) ¦ tuple(<ints>) ¦ ((<any>, <any>) * <small>)[<slice>] ¦ list(zip(<sequence>, <range>))
        ¦ list(<dict>.values()) ¦ list(reversed(<dict>.items())) ¦ [*<dict>.keys()] ¦ tuple(enumerate(<sequence>)) ¦ [a, a, d]
    """,
    "any": "<int> ¦ <float> ¦ <str> ¦ None ¦¦ <bool> ¦ <sequence> ¦ <dict> ¦ <dict>.get(<key>, <any>) ¦ (<any> or <any>) ¦ <int> ¦ <float> ¦ <str>",
    "simple": """
        pass ¦ b = a ¦ a.reverse() ¦ a.sort() ¦ a, b = b, a
        ¦¦ n = <int> ¦ n += <int> ¦ n //= 2; s *= 2 ¦ s += <str> ¦ a = <ints> ¦ a = b = <ints> ¦ a += <ints> ¦ b *= <small> ¦ a = a + <ints>
        ¦ a.append(<int>) ¦ b.extend(<ints>) ¦ a.insert(<index>, <int>) ¦ n = a.pop(<index>) ¦ a[<index>] = <int> ¦ b[<index>] -= <int>
        ¦ a[<slice>] = <ints> ¦ del a[<index>] ¦ del b[<slice>] ¦ n, *b = <ints> ¦ *a, (n, s) = 1, 2, [<int>, <str>] ¦ d[<key>] = <any>
        ¦ d['a'] = a ¦ d.update(<dict>, k=b) ¦ d |= <dict> ¦ d.setdefault('l', []).append(<int>) ¦ d.pop(<key>, None) ¦ del d['a'] ¦ n: int = <int>
        ¦ d = copy.deepcopy(dict(a=a, b=a)); d['a'].append(1) ¦ d = dict(d) ¦ print(<any>) ¦ a.remove(<small>) ¦ assert <bool> or n
        ¦ __z = zip(a, <ints>); d['k'] = [list(__z), list(__z)] ¦ __k = d.keys(); d['new'] = 1; s = str(list(__k))
    """,
    "statement": """
        <simple> ¦¦ <simple> ¦ <simple> ¦ <simple> ¦ if <bool>:⏎<simple>⏎<simple>¶elif <any>: <simple>¶else:⏎<simple>
        ¦ for n in <range>:⏎if <bool>: continue⏎<simple>⏎if <bool>:⏎\tbreak¶else:⏎<simple> ¦ for n, s in enumerate(<strs>):⏎<simple>
        ¦ for n in a:⏎if len(a) > 20: break⏎<simple>
        ¦ def f(n, s=s, *, b=[]):⏎<simple>⏎for i in <range>:⏎\tif <bool>: return i⏎return <int>¶n = f(<int>) + f(s=<str>, n=<int>)
    """,
}
START = "import copy, math, os\nn, s, a, b, d = 5, 'ab', [4, 2, 6], [1], {'a': 0.5}\n"


def expand(kind, depth, generator):
    """The choices before `¦¦` end the recursion."""
    leaves, branches = GRAMMAR[kind].split("¦¦")
    text = generator.choice((branches if depth > 0 and generator.random() < 0.8 else leaves).split("¦")).strip()
    for part in GRAMMAR:
        before, *afters = text.split(f"<{part}>")
        text = before + "".join(f"\0{part}\0{after}" for after in afters)
    pieces = text.split("\0")
    pieces[1::2] = [expand(part, depth - 1, generator) for part in pieces[1::2]]
    return "".join(pieces)


def program(seed):
    generator = random.Random(seed)
    if seed % 3:
        return START + f"result = repr({expand(generator.choice(['int', 'float', 'str', 'str', 'any']), 1 + seed % 3, generator)})\n"
    statements = "\n".join(expand("statement", 3, generator) for _ in range(4))
    return START + statements.replace("⏎", "\n    ").replace("¶", "\n") + "\nresult = repr((n, s, a, b, d))\ndel d\n"
