"""How models talk: the phrases that state, hedge, revise or withhold an answer."""

import re

_NOUN = (
    r"(?:answers?|final result|(?:correct|right|best|final|closest|appropriate|likely|accurate|my) "
    r"(?:option|choice|letter|response)s?(?: letter)?)"
)
_STATES_IN_LATIN_LETTERS = [
    rf"{_NOUN}(?: (?:to|for|among|from|here|in|with)\b[^.:\n]{{0,60}}?)?[*_\"']*"
    r"(?: (?:is|are|(?:would|should|must|will|seems to|appears to|has to) be)\b"
    r"| ?[:=]| -(?= )|(?<=final answer)\n)",
    r"it(?:'s| is) (?=\(?(?-i:[A-Z])\)?\.?$)",
    r"(?:i|we)(?:'d|'ll| would| will)? (?:choose|pick|select|go with)\b",
    r"(?:corresponds? to|matches|which is|that is) (?=\**(?:answer )?(?:option|choice) )",
    r"(?:respuesta|réponse|antwort|resposta|risposta|antwoord|odpowiedź|jawaban(?:nya)?|đáp án|cevap)"
    r"(?: (?:correcta|correcte|correta|corretta|finale?|yang benar|đúng))?"
    r"\**(?: (?:es|est|ist|lautet|é|è|is|to|adalah|là)\b| ?:)",
]
_STATES_IN_OTHER_SCRIPTS = [
    r"(?:答案|正确选项|正確選項)(?:应该|應該|应|就)?(?:是|为|為|选|選|:)|(?:故|应|所以|因此)[选選]择?",
    r"(?:答え|正解|回答|解答)(?:は|:)|(?:정답|답)(?:은|:)|(?:उत्तर|คำตอบ)(?: ?:| है|คือ)?",
    r"(?:ответ|відповідь)\** ?[:\u2014-]|(?:الإجابة|الجواب)(?: الصحيحة?)?(?: هي| هو| ?:)",
]
# All of every reply is searched for this, so a quick test comes before each group.
STATES = re.compile(
    rf"\b(?=\w)(?:{'|'.join(_STATES_IN_LATIN_LETTERS)})"
    r"|^[#* ]*(?:(?:final )?answer[* ]*$|(?:(?:option|choice)\**:|选项?)(?=\W*[A-Z]\W*\Z))"
    rf"|(?=[^\0-\x7f])(?:{'|'.join(_STATES_IN_OTHER_SCRIPTS)})",
    re.IGNORECASE | re.MULTILINE,
)
STATES_AFTER = re.compile(
    r"(?i)\b(?:is|would be) (?:the |my )?(?:(?:(?:correct|right|best|final) )?answer|(?:correct|right|best) "
    r"(?:option|choice|one|fit|match)|correct(?=[.,\n]|$))"
)
FILLER = re.compile(
    r"(?i)(?:[\s:,*_`\"'#=≈~]|[-\u2014] (?!\d)|(?:therefore|thus|then|indeed|definitely|clearly|simply|actually"
    r"|(?:most )?likely|probably|approximately|about|around|roughly|exactly|equal to|still|just|only|answer)\b)*"
)
_OR = r"(?:\b(?:or|maybe|perhaps|possibly|alternatively|oder|ou|или)\b|或者?|または|또는)"
OFFERS = re.compile(rf"(?i){_OR}|\b(?:could|might|may) (?:also |just as well )?be\b")
ALTERNATIVE = re.compile(
    r"(?i)[\s,;.()*$]*(?:(?:but|though|although|and|however,) )?"
    rf"(?:(?:it )?(?:could|might|may) (?:also |just as well )?be\b|{_OR}|/)"
    rf"(?:[\s,]*(?:{_OR}|even|else|also|it(?:'s| is| (?:could|might|may) be)))*"
)
NO_WORDS = re.compile(rf"(?i)(?:[\W_]|{_OR}|\b(?:and|also|the|so|text|q?quad|it|is|could|might|be)\b)*+")
# What stands just before an answer, or just after it, where the reply does not mean it.
SETS_ASIDE = re.compile(
    r"(?i)(?:\b(?:not|cannot|never|nor|neither|than|instead of|except|either|between|one of|any of"
    r"|unlike|anything but|opposite of|almost|nearly|half of|(?<=are )no)|n't)"
    r"(?: be| have| equal(?: to)?| exactly| quite)?(?: an?| the)?[ *$(:\\]*$"
    r"|(?:(?:not|n't) (?:think|believe|see|count)|\bi doubt|\b(?:false|untrue|not true|impossible|unlikely) that)"
    r"(?:(?! so )[^,;:])*$|\b(?:wrong|incorrect|least likely) (?:answer(?: is|:) )?$|(?:不是|不选|没有|并非)$"
)
DISMISSES = re.compile(
    r"[\\)$*]*(?:,? which)? (?:(?:is|are|was|ist|est|es)(?:(?: not|n't) (?:correct|right|the answer|it)"
    r"| (?:wrong|incorrect[oa]?|impossible|ruled out|absent|too \w+|falsch|faux|falso))"
    r"|can't be|does(?: not|n't) (?:fit|match))\b"
    r"|.{0,4}(?:ではありません|ではない|아닙니다|不正确|不对)"
)
DOUBTS = re.compile(
    r"(?i)\b(?:maybe|perhaps|possibly|probably|presumably|likely|guess(?:ing)?|(?:could|might|may) be|(?:not |un)sure"
    r"|or (?:so|more|less|fewer)|give or take)\b|(?:\b|\d)ish\b|\?|也许|可能|大概"
)
ROUNDS_OFF = re.compile(
    r"(?i)(?:\b(?:about|around|approx\w*\.?|roughly|nearly|almost|at (?:least|most))|[~≈])[ *$}]*-?\d"
)
TAKES_BACK = re.compile(
    r"(?i)(?:^|(?<=[.!?,\n…]))[ *(]*(?:(?:but|oh|hmm+|no),? )*(?:wait|actually|correction|oops|sorry(?=,)|i meant?"
    r"|edit(?=:)|just kidding|(?:no|hmm+)(?=[,.] \(?(?-i:[A-Z]|\d+)\W*$)"
    r"|make that|on (?:reflection|second thought|closer \w+)|looking (?:again|more closely)|no(?=, (?:it|there)\b))\b"
    r"|\b(?:scratch that|never mind|my mistake"
    r"|i (?:was wrong|was mistaken|made an? (?:mistake|error)|mis(?:counted|read))"
    r"|take (?:that|it) back|(?:that|this)(?: answer)?(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct)))\b"
    r"|\b(?-i:[A-Z])\)? is (?:also correct|correct too)"
)
CONFIRMS = re.compile(r"(?i)\b(?:correct|right|confirm\w*|holds|stands|checks out|consistent|matches)\b")
FINAL = re.compile(r"(?i)\bfinal\b")
SUPPOSES = re.compile(r"(?i)\W*(?:if|suppose|for (?:example|instance)|e\.g|unless|otherwise|had)\b")
DENIES = re.compile(
    r"(?i)\b(?:not|no(?! doubt)|never|neither|nor|cannot|incorrect|wrong|rule[sd]? out|eliminat\w+)\b|n't\b"
)
WITHHOLDS = re.compile(
    r"(?i)\b(?:can(?:not|'t| not)|could(?: not|n't)|unable to|not able to|impossible to|not possible to|no way to"
    r"|difficult to|hard to) (?:be )?(?:\w+ly )?(?:determin|answer|tell|say|see|provid|help|assist|identif|calculat"
    r"|count|solv|give|view|process|access|know|find|read|comput)|\b(?:not |n't |in)(?:have |provide |contain )?"
    r"(?:enough|sufficient) (?:\w+ )?(?:information|context|data|detail)|\bi(?:'m| am) (?:not |un)(?:sure|certain)"
    r"|\bi (?:do not|don't) (?:know|see (?:an|the|any) (?:image|picture))|\bplease (?:provide|upload|share)"
    r"|\bnone of the (?:\w+ )?(?:options|choices|answers)\b|无法(?:确定|回答|判断)"
)
CONCLUDES = re.compile(
    r"(?i)\W*(?:\d+\) )?(?:therefore|final|thus|hence|so|in (?:conclusion|total|summary|all)"
    r"|overall|altogether|finally"
    r"|consequently|(?:this|that) (?:means|gives|leaves|makes))\b|\W*(?:因此|所以|故|综上)"
)
PLEASANTRY = re.compile(
    r"(?i)\W*(?:i hope|hope (?:this|that)|let me know|please let|feel free|sure\b[^\d]*$|do you have|is there anything"
    r"|would you like|if you (?:have|need|want|would)|note\b)"
)
LEAVES_OPEN = re.compile(
    r"(?i)\W*(?:(?:(?:now|next|then|first|but|wait|hmm+),? )*(?:let me|let's|(?:i|we) (?:will|need to)|i'll) "
    r"|(?:or|maybe|perhaps|alternatively|(?:but |however, )?it (?:could|might|may))\b)"
)
NEW_TURN = re.compile(r"\n\W{0,4}(?:Question|Human|User|Q)\W{0,2}:")
_YES = "yes yep yeah true correct 是的 是 对 はい 네 sí oui ja sim да"
_NO = "no nope false incorrect 不是 否 不 いいえ 아니요 non nein não нет"
YES, NO = _YES.split(), _NO.split()
VERBS = (
    "is|are|was|were|be|equals?|gets?|gives?(?: us)?|leaves|has|have"
    "|contains?|shows?|says|reads|costs?|weighs|measures"
)
SENTENCE_END = re.compile(
    r"(?<=[^\d\s][.!?])(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|Mt|vs|al)\.)(?<!\b(?:Mrs|Fig)\.)\s+(?!\([a-z])"
    r"|(?<=[\dA-Z][.!?])\s+(?=[A-Z][a-z']* [a-z]|Or\b|Wait|Actually|Hmm|However|[A-Z] is |No, [A-Z]\b)"
    r"|(?<=\d[.!?])\s+(?=[A-Z])|(?<=[.!?]\*\*)\s+|(?<=[.!?]\")\s+(?=[A-Z])|(?<=。)|\n"
)
