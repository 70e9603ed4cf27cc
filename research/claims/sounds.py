"""A name's consonants, by which it can be recognised in another alphabet."""

from difflib import SequenceMatcher
from itertools import product

import regex

from research.claims.vocabulary import fold

_SOUNDS = {
    "b": "bpбпβπبپ",
    "f": "fvвфφفڤ",
    "k": "ckqgjгкхжκγχقكجغخگ",
    "s": "szсзшщцчσςζسصزشچژ",
    "t": "tdтдτδθتطدضثذظ",
    "l": "lлλل",
    "m": "mмμم",
    "n": "nнνن",
    "r": "rрρر",
}
_SOUND_OF = {letter: sound for sound, letters in _SOUNDS.items() for letter in letters}
_SPELLINGS = (("ph", "f"), ("x|ξ", "ks"), ("c(?=[eiy])", "s"), ("дж", "j"), ("تش", "s"))
_DOUBTFUL = (("ch", "s"), ("w", "v"), ("^[وبلف]?ال|^[وبل]", ""), ("j", ""), ("[ظذث]", "s"), ("gh|ج", ""))
_READABLE = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}]")

# The characters with which Chinese spells foreign names. It does not tell l from r.
_SYLLABLES = {
    "": "阿埃艾爱奥澳厄哈海豪赫黑胡华惠霍欧瓦威韦维魏沃乌伍雅亚耶叶伊依尤约",
    "n": "安昂恩罕汉亨洪万旺温扬因拿纳娜乃奈南内尼妮涅宁纽努诺",
    "b": "巴芭拜保堡鲍贝比彼毕波玻伯勃博卜布帕培佩皮珀普",
    "bn": "班邦本宾潘庞彭",
    "f": "法菲费佛夫弗福甫",
    "fn": "凡范芬丰冯",
    "k": "盖戈哥格古瓜圭基吉加贾杰捷喀卡凯考柯科克库夸奎乔",
    "kn": "甘冈根金坎康肯昆琼詹",
    "l": "尔拉腊莱赖劳勒雷蕾黎里理利莉丽列卢鲁路罗洛吕",
    "ln": "兰朗连廉林琳隆伦",
    "m": "马玛迈麦梅米密摩莫默姆穆",
    "mn": "曼芒门蒙孟敏",
    "s": "查茨齐奇契恰切丘萨塞赛瑟沙莎绍舍施什史舒斯丝苏索西希锡夏肖歇谢休泽扎兹佐",
    "sn": "桑森珊圣松辛欣逊",
    "t": "达戴道德迪蒂多杜塔泰陶特提图吐托陀",
    "tn": "丹登邓丁顿敦坦汤唐滕廷",
}
_SYLLABLE_OF = {character: sound for sound, characters in _SYLLABLES.items() for character in characters}
SPELT_IN_CHINESE = regex.compile(f"[{''.join(_SYLLABLE_OF)}]{{3,}}")
_ALIKE = 0.65


def can_be_sounded(text: str) -> bool:
    return 2 * len(_READABLE.findall(text)) > sum(map(str.isalpha, text))


def skeletons(word: str) -> set[str]:
    """One for each way in which the word may be said."""
    plain = fold(word)
    for spelling, sound in _SPELLINGS:
        plain = regex.sub(spelling, sound, plain)
    ways = {plain, *(regex.sub(spelling, sound, plain) for spelling, sound in _DOUBTFUL)}
    sounded = ("".join(_SOUND_OF.get(letter, "") for letter in way) for way in ways)
    return {regex.sub(r"(.)\1+", r"\1", each) for each in sounded} - {""}


def sounds_among(word: str, others: set[str]) -> bool:
    """A longer name may gain or lose a last consonant, as case endings make it."""
    return any(
        ours == theirs or (min(len(ours), len(theirs)) >= 3 and (ours == theirs[:-1] or ours[:-1] == theirs))
        for ours in skeletons(word)
        for theirs in others
    )


def loosely_among(word: str, others: set[str]) -> bool:
    """Another script adds and drops consonants, and may run two names together."""
    if SPELT_IN_CHINESE.fullmatch(word):
        ways = {regex.sub(r"(.)\1+", r"\1", "".join(map(_SYLLABLE_OF.__getitem__, word)))}
    else:
        ways = skeletons(word)
    return any(
        (len(theirs) > 2 and theirs in ours) or SequenceMatcher(None, ours, theirs).ratio() >= _ALIKE
        for ours, theirs in product(map(_without_r, ways), map(_without_r, others))
    )


def _without_r(skeleton: str) -> str:
    return skeleton.replace("r", "l")
